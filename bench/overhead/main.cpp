// The host's time for an assignment, with and without the checks. That time differs more between two processes than the
// checks cost, so the builds take turns within one, and each batch is compared with its neighbour.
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

void compare(const overhead::Assignment& checked, const overhead::Assignment& unchecked) {
  constexpr int kRounds = 501;
  std::vector<double> with(kRounds), without(kRounds), costs(kRounds);
  for (int round = 0; round < kRounds; ++round) {
    if (round % 2 == 0) with[round] = microsecondsOf(checked);
    without[round] = microsecondsOf(unchecked);
    if (round % 2 == 1) with[round] = microsecondsOf(checked);
    costs[round] = with[round] - without[round];
  }
  std::printf("%-24s %10.2f %10.2f %7.2f\n", checked.name.c_str(), median(with), median(without), median(costs));
}

}  // namespace

int main() {
  const std::vector<overhead::Assignment> checked = overhead::withChecks(), unchecked = overhead::withoutChecks();
  std::printf("%-24s %10s %10s %7s\n", "host time in us", "checked", "unchecked", "cost");
  for (std::size_t i = 0; i < checked.size(); ++i) compare(checked[i], unchecked[i]);
}
