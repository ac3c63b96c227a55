// Times a table of workloads. doc/performance.md has the method.
#include <cstdio>
#include <fstream>

#include "Harness.h"

namespace {

// The datasheet rate in bytes a second: two transfers a clock, over the whole bus. Zero where the GPU does not say.
double memoryRate() {
  int ordinal = 0;
  int kilohertz = 0;
  int bus_bits = 0;
  EIGEN_GPU_RUNTIME_CHECK(cudaGetDevice(&ordinal));
  EIGEN_GPU_RUNTIME_CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, ordinal));
  EIGEN_GPU_RUNTIME_CHECK(cudaDeviceGetAttribute(&bus_bits, cudaDevAttrGlobalMemoryBusWidth, ordinal));
  return 2e3 * kilohertz * bus_bits / 8;
}

// Returns whether the row, if it could run, was right.
bool runRow(const bench::Workload& row, bench::Harness& harness, double peak_rate) {
  std::printf("%-24s", row.name.c_str());
  try {
    const auto runner = bench::runnersByType().find(row.type);
    if (runner == bench::runnersByType().end()) {
      throw bench::Unsupported(row.type + " is not among this build's EIGEN_CONTRIB_BENCH_TYPES");
    }
    const bench::Measurement result = runner->second(row, harness);
    const double rate = result.bytes / result.microseconds * 1e6;
    std::printf(" %12.2f %10.1f", result.microseconds, rate / 1e9);
    peak_rate > 0 ? std::printf(" %7.1f%%", 100 * rate / peak_rate) : std::printf(" %8s", "-");
    std::isnan(result.host_microseconds) ? std::printf(" %10s", "-") : std::printf(" %10.2f", result.host_microseconds);
    std::printf(" %10.2f%%\n", 100 * result.temporaries);
  } catch (const bench::Unsupported& reason) {
    std::printf(" skipped: %s\n", reason.what());
  } catch (const std::exception& error) {
    std::printf(" FAILED: %s\n", error.what());
    return false;
  }
  return true;
}

int runTable(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  const std::vector<bench::Workload> rows = bench::readTable(file, path);

  bench::throwOnGpuErrors();
  bench::Harness harness;
  const double peak_rate = memoryRate();
  if (peak_rate > 0) {
    std::printf("%s, with a memory rate of %.0f GB/s\n", harness.properties().name, peak_rate / 1e9);
  } else {
    std::printf("%s: the results are verified, but the times say nothing about a GPU\n", harness.properties().name);
  }
  std::printf("%-24s %12s %10s %8s %10s %11s\n", "name", "time (us)", "GB/s", "of rate", "host (us)", "temporaries");
  bool all_right = true;
  for (const bench::Workload& row : rows) {
    all_right &= runRow(row, harness, peak_rate);
    std::fflush(stdout);
  }
  return all_right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("give one argument: a table such as bench/workloads.tsv");
    return runTable(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  }
}
