// The host's time for an assignment, beside that without the checks and that of a bare launch. It drifts by more than
// they differ, so they take turns within one process, and each batch is compared with its neighbours.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "Assignments.h"

namespace {

// A batch is too short to fill the stream's queue.
double microsecondsOf(const overhead::Assignment& assignment) {
  constexpr int kCalls = 20;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kCalls; ++i) assignment.queue();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  assignment.wait();
  return time.count() / kCalls;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void compare(const overhead::Assignment& checked, const overhead::Assignment& unchecked,
             const overhead::Assignment& bare) {
  constexpr int kRounds = 501;
  std::vector<double> with(kRounds), without(kRounds), costs(kRounds), over_bare(kRounds);
  for (int round = 0; round < kRounds; ++round) {
    if (round % 2 == 0) with[round] = microsecondsOf(checked);
    without[round] = microsecondsOf(unchecked);
    if (round % 2 == 1) with[round] = microsecondsOf(checked);
    costs[round] = with[round] - without[round];
    over_bare[round] = with[round] - microsecondsOf(bare);
  }
  std::printf("%-24s %10.2f %10.2f %7.2f %10.2f\n", checked.name.c_str(), median(with), median(without), median(costs),
              median(over_bare));
}

}  // namespace

int main() {
  const std::vector<overhead::Assignment> checked = overhead::withChecks(), unchecked = overhead::withoutChecks();
  std::printf("%-24s %10s %10s %7s %10s\n", "host time in us", "checked", "unchecked", "cost", "over bare");
  for (std::size_t i = 0; i < checked.size(); ++i) compare(checked[i], unchecked[i], checked.front());
}
