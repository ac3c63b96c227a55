// The C interface that peers/ours.py calls. Each function returns null, or else what went wrong.
#include <optional>

#include "Job.h"

namespace driven {
namespace {

struct Bench {
  Bench() {
    Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { throw error; });
  }

  Job& currentJob() { return job.value(); }  // NOLINT(bugprone-unchecked-optional-access): it throws

  GpuStream stream;
  GpuDevice gpu{&stream};
  GpuEvent start, end;
  std::optional<Job> job;
  std::optional<GpuGraph> graph;
};

const char* onBench(const std::function<void(Bench&)>& work) {
  static std::string failure;
  try {
    static Bench bench;
    work(bench);
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}

}  // namespace

extern "C" {

const char* setUpJob(const char* name, const HostArray* inputs, long input_count, const long* numbers,
                     long number_count, long* result_count) {
  return onBench([&](Bench& bench) {
    const auto setUp = setUps().find(name);
    if (setUp == setUps().end()) throw std::invalid_argument(std::string("this build has no ") + name);
    bench.graph.reset();
    Job& job = bench.job.emplace(bench.gpu, std::vector(inputs, inputs + input_count),
                                 std::vector(numbers, numbers + number_count));
    setUp->second(job);
    *result_count = static_cast<long>(job.results.size());
  });
}

const char* callJob() {
  return onBench([](Bench& bench) { bench.currentJob().call(); });
}

const char* captureJob(long calls) {
  return onBench([&](Bench& bench) {
    bench.graph.emplace(bench.gpu, [&] {
      for (long i = 0; i < calls; ++i) bench.currentJob().call();
    });
  });
}

const char* replayJob() {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it throws
  return onBench([](Bench& bench) { bench.graph.value().replay(); });
}

const char* describeResult(long n, HostArray* result) {
  return onBench([&](Bench& bench) { *result = bench.currentJob().results.at(n).describe(); });
}

const char* downloadResult(long n, void* to) {
  return onBench([&](Bench& bench) { bench.currentJob().results.at(n).download(to); });
}

const char* startClock() {
  return onBench([](Bench& bench) { bench.start.record(bench.gpu); });
}

const char* stopClock(double* microseconds) {
  return onBench([&](Bench& bench) {
    bench.end.record(bench.gpu);
    *microseconds = 1000.0 * bench.end.millisecondsSince(bench.start);
  });
}

}  // extern "C"
}  // namespace driven
