// Times a statement between two kernels that read the GPU's clock. Unlike events they need no wait, and a graph replays
// them.
#pragma once

#include "../Launch/OwnLaunch.h"

namespace Eigen::internal::gpu {

struct StatementCost {
  std::uint64_t kernels = 1;
  std::uint64_t temporary_bytes = 0;
  std::uint64_t bytes = 0;  // that it must read and write
};

EIGEN_GPU_ONE_PER_PROCESS unsigned nextInFlight() {
  static std::atomic<unsigned> count{0};
  return count++ % kStatementsInFlight;
}

EIGEN_GPU_ONE_PER_PROCESS bool& timingStatement() {
  thread_local bool timing = false;
  return timing;
}

#if !defined(EIGEN_GPU_NO_DEVICE_ASSERTS)

struct StartTimer {
  EIGEN_GPU_DEVICE void operator()(const AssertSink& sink) const {
    const unsigned long long called = clockTicks();
    unsigned long long now = called;
    while (now - called < delay_ticks) now = clockTicks();
    sink.counters->start_ticks[in_flight] = now;
  }

  unsigned in_flight;
  unsigned long long delay_ticks;
};

struct StopTimer {
  EIGEN_GPU_DEVICE void operator()(const AssertSink& sink) const {
    const unsigned long long now = clockTicks();
    const unsigned long long nanoseconds = (now - sink.counters->start_ticks[in_flight]) * 1000 / ticks_per_microsecond;
    ProfileRow& totals = sink.mailbox->profile[row];
    atomicAdd(atomicAdd(&totals.calls, 1ULL) == 0 ? &totals.first_nanoseconds : &totals.later_nanoseconds, nanoseconds);
    atomicAdd(&totals.kernels, kernels);
    atomicAdd(&totals.temporary_bytes, temporary_bytes);
    atomicAdd(&totals.least_picoseconds, least_picoseconds);
  }

  unsigned in_flight, row;
  unsigned long long ticks_per_microsecond, kernels, temporary_bytes, least_picoseconds;
};

template <typename Step>
__global__ void readClock(DependentLaunch /*launch*/, Step step) {
  admitLaterWork();
  const AssertSink sink = assert_sink;
  awaitEarlierWork();
  step(sink);
}

#endif

// Only its use compiles the kernels. `work` queues the statement.
template <typename Unused>
bool runTimed([[maybe_unused]] const GpuDevice& device, FunctionRef<bool(StatementCost&)> work) {
  StatementCost cost;
#if defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
  return work(cost);
#else
  if (timingStatement()) return work(cost);
  const ScopedValue timing(timingStatement(), true);
  const auto queue = [&](const auto& step) {
    const ScopedValue harmless(threadStatements().current.risk, Risk::None);
    return EIGEN_GPU_LAUNCH(device, readClock, {1, 1}, DependentLaunch(), step);
  };
  return onStreamOf(device, [&](Context& context) {
    // The GPU must not run dry while the host queues the statement, or that would count as its time.
    constexpr unsigned kDelayMicroseconds = 30;
    const std::optional<DeviceRates> rates = context.device().rates();
    bool capturing = false;
    if (!rates || !EIGEN_GPU_TRY(gpuStreamIsCapturing(device.stream(), &capturing))) return false;
    const unsigned in_flight = nextInFlight();
    const auto ticks = static_cast<unsigned long long>(rates->clock_kilohertz / 1000);
    if (!queue(StartTimer{in_flight, capturing ? 0 : kDelayMicroseconds * ticks}) || !work(cost)) return false;
    const double bytes_per_picosecond = 2e-9 * rates->memory_kilohertz * rates->bus_bits / 8;
    const double least = bytes_per_picosecond > 0 ? static_cast<double>(cost.bytes) / bytes_per_picosecond : 0;
    return queue(StopTimer{in_flight, profile().rowOf(currentStatement().place), ticks, cost.kernels,
                           cost.temporary_bytes, static_cast<unsigned long long>(least)});
  });
#endif
}

}  // namespace Eigen::internal::gpu
