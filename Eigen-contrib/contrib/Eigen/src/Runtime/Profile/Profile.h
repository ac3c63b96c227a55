// With EIGEN_GPU_PROFILE=1 in the environment, the statements' times are printed at exit. StatementTimer.h takes them.
#pragma once

#include <mutex>

#include "../Device/Context.h"

namespace Eigen::internal::gpu {

class Profile {
 public:
  // The last row stands for all statements that come after the others are taken.
  EIGEN_GPU_SHARED unsigned rowOf(const Place* place) {
    const std::lock_guard lock(mutex_);
    if (const Row* known = rows_.find(place)) return known->number;
    if (place == nullptr || rows_.size() + 1 == kProfileRows) return kProfileRows - 1;
    const Row row{place, static_cast<unsigned>(rows_.size())};
    return (rows_[place] = row).number;
  }

  // Each shared library calls this as it ends, so it prints only if there is news.
  EIGEN_GPU_COLD void print() {
    const std::lock_guard lock(mutex_);
    if (rows_.size() == 0) return;
    Table<Line> slowest_first;
    Line all;
    const auto list = [&](unsigned row, const Place* place) {
      Line line = lineOf(row, place);
      all.calls += line.calls, all.microseconds += line.microseconds;
      if (line.calls > 0) slowest_first[{~static_cast<std::uint64_t>(1e3 * line.microseconds), row}] = line;
    };
    for (const Row& row : rows_) list(row.number, row.place);
    list(kProfileRows - 1, nullptr);
    if (std::exchange(calls_printed_, all.calls) == all.calls) return;

    std::fprintf(stderr, "Eigen GPU profile: %.3f ms in %zu statements\n%10s %6s %9s %10s %8s %12s %7s  %s\n",
                 all.microseconds / 1e3, slowest_first.size(), "GPU ms", "share", "calls", "us a call", "kernels",
                 "temp bytes", "memory", "statement");
    for (const Line& line : slowest_first) {
      const auto percent = [](double part, double whole) { return whole > 0 ? 100 * part / whole : 0; };
      char rate[16] = "-";
      if (line.least_microseconds > 0) {
        std::snprintf(rate, sizeof rate, "%.0f%%", percent(line.least_microseconds, line.microseconds));
      }
      std::fprintf(stderr, "%10.3f %5.1f%% %9.0f %10.1f %8.3g %12.0f %7s  %s\n", line.microseconds / 1e3,
                   percent(line.microseconds, all.microseconds), line.calls, line.microseconds / line.calls,
                   line.kernels / line.calls, line.temporary_bytes / line.calls, rate,
                   line.place != nullptr ? toString(*line.place).c_str() : "others");
    }
  }

 private:
  struct Row {
    const Place* place;
    unsigned number;
  };

  struct Line {
    const Place* place = nullptr;
    double calls = 0, kernels = 0, temporary_bytes = 0, microseconds = 0, least_microseconds = 0;
  };

  // A first call waits for its kernels to be loaded, so it counts as the mean of the later ones, if there are any.
  EIGEN_GPU_COLD static Line lineOf(unsigned row, const Place* place) {
    Line line{place};
    Context::forEach([&](Context& context) {
      const AssertMailbox* mailbox = context.isRoot() ? context.assertions().mailbox() : nullptr;
      if (mailbox == nullptr) return;
      const ProfileRow& own = mailbox->profile[row];
      const auto real = [](unsigned long long number) { return static_cast<double>(number); };
      const double calls = real(own.calls);
      line.calls += calls;
      line.kernels += real(own.kernels);
      line.temporary_bytes += real(own.temporary_bytes);
      line.microseconds +=
          (calls > 1 ? real(own.later_nanoseconds) * calls / (calls - 1) : real(own.first_nanoseconds)) / 1e3;
      line.least_microseconds += real(own.least_picoseconds) / 1e6;
    });
    return line;
  }

  std::mutex mutex_;
  Table<Row> rows_;
  double calls_printed_ = 0;
};

EIGEN_GPU_ONE_PER_PROCESS Profile& profile() {
  static auto* const all = new Profile;
  return *all;
}

}  // namespace Eigen::internal::gpu
