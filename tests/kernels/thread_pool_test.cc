#include "kernels/cpu/thread_pool.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace pirogue::test {
namespace {

TEST(ThreadPool, RunsEachTaskOnceInLoopsThatFollowClosely) {
  cpu::ThreadPool pool(4);
  std::vector<int> visits(37);
  for (int loop = 0; loop < 2000; ++loop) pool.for_each(std::ssize(visits), [&](int64_t index) { ++visits[index]; });
  EXPECT_EQ(std::ranges::count(visits, 2000), 37);
}

TEST(ThreadPool, ALoopInsideALoopStaysOnItsThread) {
  cpu::ThreadPool pool(3);
  std::atomic<int> at_home = 0;
  pool.for_each(6, [&](int64_t /*outer*/) {
    const std::thread::id home = std::this_thread::get_id();
    pool.for_each(5, [&](int64_t /*inner*/) { at_home += std::this_thread::get_id() == home ? 1 : 0; });
  });
  EXPECT_EQ(at_home, 30);
}

TEST(ThreadPool, PassesOnAnExceptionAndCarriesOn) {
  cpu::ThreadPool pool(3);
  const auto fail = [](int64_t index) {
    if (index == 7) throw std::domain_error("seven");
  };
  EXPECT_THROW(pool.for_each(9, fail), std::domain_error);
  std::atomic<int64_t> covered = 0;
  pool.for_ranges(1000, 1000, [&](int64_t begin, int64_t end) { covered += end - begin; });
  EXPECT_EQ(covered, 1000);
}

}  // namespace
}  // namespace pirogue::test
