// What every operation that we add is held to, on both kinds of device.
#pragma once

#include "RandomShapes.h"
#include "Reference.h"

namespace test {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <typename T, int Layout = Eigen::RowMajor, std::size_t Rank>
Host<T, Rank, Layout> tensorOf(const Eigen::array<Index, Rank>& shape, const std::vector<T>& values) {
  return generate<T, Layout>(shape, [&](Index i) { return values.at(static_cast<std::size_t>(i)); });
}

// Whether `build(inputs...)` has the expected shape and elements, on the CPU and on the GPU at this offset.
template <typename T, int Rank, int Layout, typename Build, typename... Inputs>
testing::AssertionResult givesWithin(double tolerance, const Eigen::GpuDevice& gpu, int offset,
                                     const Host<T, Rank, Layout>& expected, const Build& build,
                                     const Inputs&... inputs) {
  const auto on_cpu = onCpu(build(mapOf(inputs)...));
  if (!Eigen::dimensions_match(on_cpu.dimensions(), expected.dimensions()))
    return testing::AssertionFailure() << "the shape differs";
  if (auto result = same(on_cpu, expected, tolerance); !result) return result << " on the CPU";
  const Eigen::array<Index, Rank> shape = expected.dimensions();
  const auto run = [&](const auto&... copies) { return evaluate(gpu, build(copies.map()...), shape, offset); };
  return same(run(OnGpu(gpu, inputs, offset)...), expected, tolerance);
}

template <typename... Arguments>
testing::AssertionResult gives(const Eigen::GpuDevice& gpu, const Arguments&... arguments) {
  return givesWithin(0, gpu, 0, arguments...);
}

// Calls `visit(coordinates)` for each element of the shape.
template <std::size_t Rank, typename Visit>
void forEachElement(const Eigen::array<Index, Rank>& shape, const Visit& visit) {
  const Index size = Eigen::DSizes<Index, Rank>(shape).TotalSize();
  for (Index flat = 0; flat < size; ++flat) {
    Eigen::array<Index, Rank> at{};
    for (Index axis = Rank - 1, rest = flat; axis >= 0; rest /= shape[axis--]) at[axis] = rest % shape[axis];
    visit(at);
  }
}

template <std::size_t Rank>
Eigen::array<Index, Rank> with(Eigen::array<Index, Rank> numbers, Index axis, Index number) {
  numbers[axis] = number;
  return numbers;
}

// On the emulator, fails each runtime call of `work` in turn, and expects one report and no leak each time.
template <typename Work>
void expectEachFailureIsReported([[maybe_unused]] GpuTest& test, const Work& work) {
  work();
#if defined(EIGEN_GPU_EMULATOR)
  namespace emulator = Eigen::emulator;
  for (std::int64_t n = 1, calls = 1; n <= calls + 1; ++n) {
    SCOPED_TRACE("call " + std::to_string(n));
    test.gpu.synchronize();
    const auto before = emulator::counters();
    emulator::failNthCall(n);
    work();
    const bool reached = emulator::counters().calls - before.calls >= n;
    emulator::failNthCall(0);
    if (reached) calls = n;
    ASSERT_EQ(test.takeReports().size(), reached ? 1U : 0U);
    test.gpu.synchronize();
    EXPECT_EQ(emulator::counters().live_allocations, before.live_allocations);
  }
#endif
}

inline bool isLargeGpu(const OwnStream& own) {
  return !kEmulated && own.stream.deviceProperties().totalGlobalMem >= std::size_t{70} << 30;
}

}  // namespace test
