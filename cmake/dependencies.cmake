find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)
# libzip would load OpenSSL at every start.
find_library(MINIZIP_LIBRARY libminizip.a REQUIRED)
find_library(ZLIB_LIBRARY libz.a REQUIRED)

# Used as headers alone.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(FP16_INCLUDE_DIR fp16.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
