#include "libexec/tools/feeds.h"

#include <charconv>
#include <cmath>
#include <numeric>
#include <random>

#include "libconvert/formats/tensor_files.h"
#include "libconvert/formats/tensor_text.h"
#include "libconvert/model/model.h"
#include "libexec/runtime/context.h"

namespace pirogue {
namespace {

namespace fs = std::filesystem;

void check_shape(const ir::Value& input, const Shape& given, const std::string& origin) {
  const Shape& wanted = input.type.tensor().shape;
  if (may_equal(wanted, given)) return;
  const Error error("input '{}' expects shape {}, but {} holds {}", input.name, wanted, origin, given);
  Shape batched = given;
  batched.insert(batched.begin(), 1);
  const auto is_channels_last = [&](const Shape& shape) {
    return shape.size() == 4 && may_equal(wanted, {shape[0], shape[3], shape[1], shape[2]});
  };
  if (may_equal(wanted, batched)) throw error.with_hint("add a batch dimension in front");
  if (is_channels_last(given))
    throw error.with_hint("the data looks channels-last; transpose it with axes (0, 3, 1, 2)");
  if (is_channels_last(batched)) {
    throw error.with_hint(
        "the data looks like one channels-last image; transpose it with axes (2, 0, 1) and add a batch dimension");
  }
  throw Error(error);
}

// NumPy makes float64 and int64 unless told otherwise, so another width of the same kind is taken as meant.
Tensor with_input_dtype(const ir::Value& input, const Tensor& given, const std::string& origin) {
  const DType wanted = input.type.tensor().dtype;
  if (given.dtype() == wanted) return given;
  const bool both_floats = is_float(wanted) && is_float(given.dtype()) && given.dtype() != DType::kBfloat16;
  require(both_floats || (is_integer(wanted) && is_integer(given.dtype())), "input '{}' expects {}, but {} holds {}",
          input.name, wanted, origin, given.dtype() == DType::kBfloat16 ? "uint16" : name_of(given.dtype()));
  Tensor converted = given.converted(wanted);
  with_wide_type(wanted, [&]<typename Wide>(Wide) {
    const std::vector<Wide> before = given.elements<Wide>();
    const auto survives = [&](Wide a, Wide b) { return both_floats ? std::isinf(a) == std::isinf(b) : a == b; };
    const auto lost = std::ranges::mismatch(before, converted.elements<Wide>(), survives).in1;
    if (lost != before.end())
      throw Error("input '{}' expects {}, which cannot hold the {} in {}", input.name, wanted, *lost, origin);
  });
  return converted;
}

// Floats lie in [-1, 1). Integers are 0 or 1, which any table of more than one row has.
Tensor random_tensor(const ir::Value& input, std::mt19937_64& generator) {
  TensorType type = input.type.tensor();
  if (type.rank() > 0 && !type.shape[0].known()) type.shape[0] = 1;
  if (!is_known(type.shape)) {
    throw Error("cannot generate input '{}', whose shape is {}", input.name, input.type.tensor().shape)
        .with_hint("give its sizes with --shape '{}=[...]'", input.name);
  }
  std::vector<double> elements(element_count(type.shape).value());
  for (double& element : elements) {
    const auto bits = static_cast<double>(generator() >> 40);
    element = is_float(type.dtype) ? bits * 0x1p-23 - 1 : std::floor(bits * 0x1p-23);
  }
  return Tensor::of<double>(type, elements);
}

std::vector<Tensor> one_sequence(const Tensor& tensor, int64_t levels) {
  constexpr int64_t kMostLevels = 8;
  std::vector<Tensor> lod;
  for (int64_t level = std::min(levels, kMostLevels); level > 0 && !tensor.shape().empty(); --level) {
    const std::array<int64_t, 2> offsets{0, level == 1 ? tensor.shape()[0].value() : 1};
    lod.push_back(Tensor::of<int64_t>({DType::kInt64, {2}}, offsets));
  }
  return lod;
}

}  // namespace

NamedTensors Feeds::read(const fs::path& path) {
  files_.push_back(path);
  return read_tensors(path);
}

std::optional<std::pair<std::string, size_t>> Feeds::as_offsets(const std::string& name) const {
  constexpr std::string_view kMark = ".lod";
  const size_t mark = name.rfind(kMark);
  if (mark == std::string::npos) return std::nullopt;
  size_t level = 0;
  const char* const end = name.data() + name.size();
  const auto parsed = std::from_chars(name.data() + mark + kMark.size(), end, level);
  const auto has_the_name = [&](const auto& op) { return op->name == ir::kInputOp && op->results[0]->name == name; };
  if (parsed.ec != std::errc() || parsed.ptr != end || std::ranges::any_of(program_->body.ops, has_the_name))
    return std::nullopt;
  return std::pair(name.substr(0, mark), level);
}

// Each level cuts the entries of the next into sequences, and the last cuts the rows.
std::vector<Tensor> Feeds::offsets_of(const std::string& name, const Tensor& tensor) const {
  std::vector<const Feed*> levels;
  for (auto entry = offsets_.lower_bound({name, 0}); entry != offsets_.end() && entry->first.first == name; ++entry) {
    require(entry->first.second == levels.size(), "'{0}.lod{1}' is fed, but not '{0}.lod{2}'", name,
            entry->first.second, levels.size());
    levels.push_back(&entry->second);
  }
  std::vector<Tensor> lod;
  for (size_t level = 0; level < levels.size(); ++level) {
    const bool is_last = level + 1 == levels.size();
    require(!tensor.shape().empty(), "input '{}' has no rows, so it cannot have sequence offsets", name);
    const int64_t total = is_last ? tensor.shape()[0].value() : levels[level + 1]->tensor.count() - 1;
    const std::vector<int64_t> offsets = levels[level]->tensor.elements<int64_t>();
    if (offsets.empty() || offsets[0] != 0 || offsets.back() != total || !std::ranges::is_sorted(offsets)) {
      const Error error("the offsets '{}.lod{}' in {} must rise from 0 to {}, the number of {}", name, level,
                        levels[level]->origin, total, is_last ? "rows" : "sequences of the next level");
      if (std::accumulate(offsets.begin(), offsets.end(), int64_t{0}) != total) throw Error(error);
      throw error.with_hint("they look like lengths; give their running sums, with a 0 in front");
    }
    lod.push_back(levels[level]->tensor);
  }
  return lod;
}

void Feeds::add(const std::string& spec) {
  if (spec == "random") return allow_random();
  size_t equals = spec.find('=');
  std::error_code ignored;
  if (equals == std::string::npos || fs::exists(spec, ignored)) return add_file(spec);
  for (const ir::Op* op : program_->ops_named(ir::kInputOp)) {  // a name may itself hold "="
    if (spec.starts_with(op->results[0]->name + '=')) equals = op->results[0]->name.size();
  }
  const std::string name = spec.substr(0, equals);
  const std::string source = spec.substr(equals + 1);
  const DType dtype = as_offsets(name) ? DType::kInt64 : find_input(*program_, name).type.tensor().dtype;
  if (is_tensor_text(source) && !fs::exists(source, ignored)) {
    const Tensor tensor = within("--feed " + name, [&] { return parse_tensor_text(source, dtype); });
    return add_tensor(name, tensor, "the command line");
  }
  const NamedTensors tensors = read(source);
  const Tensor* tensor = tensors.size() == 1 ? &tensors[0].second : find_named(tensors, name);
  require(tensor != nullptr, "{} holds {} arrays, and none is named '{}'", source, tensors.size(), name);
  add_tensor(name, *tensor, source);
}

void Feeds::add_file(const fs::path& path) {
  const NamedTensors tensors = read(path);
  const std::vector<const ir::Value*> inputs = needed_inputs(*program_);
  for (const auto& [name, tensor] : tensors) {
    const bool is_unnamed = tensors.size() == 1 && (name.empty() || name == "arr_0");
    require(!is_unnamed || inputs.size() == 1,
            "{}: the program has {} inputs, so say which this is, as in --feed NAME={}", path.string(), inputs.size(),
            path.string());
    if (!is_unnamed && !as_offsets(name)) within(path.string(), [&, &key = name] { find_input(*program_, key); });
    add_tensor(is_unnamed ? inputs[0]->name : name, tensor, path.string());
  }
}

void Feeds::add_tensor(const std::string& name, const Tensor& tensor, const std::string& origin) {
  if (const auto place = as_offsets(name)) {
    within(origin, [&] { find_input(*program_, place->first); });
    require(is_integer(tensor.dtype()) && tensor.shape().size() == 1,
            "the offsets '{}' must be a vector of integers, but {} holds {}", name, origin, tensor.type());
    const auto [entry, is_new] = offsets_.emplace(*place, Feed{tensor.converted(DType::kInt64), origin});
    return require(is_new, "'{}' is fed by both {} and {}", name, entry->second.origin, origin);
  }
  if (const Feed* earlier = find_named(feeds_, name))
    throw Error("input '{}' is fed by both {} and {}", name, earlier->origin, origin);
  const ir::Value& input = find_input(*program_, name);
  check_shape(input, tensor.shape(), origin);
  feeds_.push_back({name, {with_input_dtype(input, tensor, origin), origin}});
}

std::vector<LodTensor> Feeds::tensors(uint64_t seed) const {
  std::vector<LodTensor> tensors;
  std::vector<std::string> missing;
  std::mt19937_64 generator(seed);
  for (const ir::Value* input : needed_inputs(*program_)) {
    if (const Feed* feed = find_named(feeds_, input->name)) {
      tensors.push_back({feed->tensor, offsets_of(input->name, feed->tensor)});
    } else if (random_) {
      const Tensor tensor = random_tensor(*input, generator);
      std::vector<Tensor> lod = offsets_of(input->name, tensor);
      tensors.push_back({tensor, lod.empty() ? one_sequence(tensor, input->type.lod_levels) : lod});
    } else {
      missing.push_back(fmt::format("'{}' ({})", input->name, input->type));
    }
  }
  if (missing.empty()) return tensors;
  throw Error("there is no feed for the input {}", fmt::join(missing, ", "))
      .with_hint("give --feed NAME=FILE.npy, or --feed random");
}

std::vector<fs::path> list_batches(const fs::path& folder) {
  require(fs::is_directory(folder), "--batches: {} is not a folder", folder.string());
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".npz" && !is_hidden) files.push_back(entry.path());
  }
  require(!files.empty(), "--batches: there is no .npz file in {}", folder.string());
  std::ranges::sort(files);
  return files;
}

std::pair<std::string, Shape> parse_shape_option(const std::string& spec) {
  return within("--shape " + spec, [&] {
    const size_t equals = spec.rfind('=');
    require(equals != std::string::npos, "write NAME=[SIZES], as in 'x=[1,3,48,320]'");
    const std::string sizes = spec.substr(equals + 1);
    Shape shape;
    const Tensor list = parse_tensor_text(sizes.starts_with('[') ? sizes : '[' + sizes + ']', DType::kInt64);
    for (const int64_t size : list.elements<int64_t>()) shape.push_back(Dim::from_file(size));
    return std::pair(spec.substr(0, equals), shape);
  });
}

}  // namespace pirogue
