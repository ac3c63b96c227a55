#include "Clique.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

namespace Eigen::internal::emulator {
namespace {

// What the ranks have sent, and the points in their streams by which they have.
struct Gathering {
  std::vector<char> bytes;
  std::vector<Marker> sent;
};

bool isAllocated(const Runtime& runtime, const void* pointer, std::size_t bytes) {
  const Allocation* allocation = runtime.memory.find(pointer);
  return allocation != nullptr && allocation->holds(pointer, bytes);
}

// Returns whether the rank can take part.
bool queuePart(Runtime& runtime, const Clique::Rank& rank, std::size_t offset, const std::shared_ptr<Gathering>& all) {
  const GatherCall call = rank.waiting.front();
  const auto stream = runtime.find(call.stream);
  if (!stream || stream->device != rank.device) return false;
  if (stream->capture && call.bytes != all->bytes.size()) return false;  // a graph here is one stream's work

  const auto send = [&runtime, call, offset, all] {
    if (!isAllocated(runtime, call.from, call.bytes)) return cudaErrorIllegalAddress;
    std::memcpy(all->bytes.data() + offset, call.from, call.bytes);
    return cudaSuccess;
  };
  const auto receive = [&runtime, call, all] {
    for (const Marker& marker : all->sent) {
      if (runtime.runTo(marker) != cudaSuccess) return cudaErrorLaunchFailure;
    }
    if (!isAllocated(runtime, call.to, all->bytes.size())) return cudaErrorIllegalAddress;
    std::memcpy(call.to, all->bytes.data(), all->bytes.size());
    return cudaSuccess;
  };
  if (runtime.enqueue(call.stream, send) != cudaSuccess) return false;
  all->sent.push_back({stream, stream->queued});
  return runtime.enqueue(call.stream, receive) == cudaSuccess;
}

}  // namespace

ncclResult_t Clique::queueGather(Runtime& runtime) {
  const std::size_t bytes = ranks.front().waiting.front().bytes;
  const auto differs = [&](const Rank& rank) { return rank.waiting.front().bytes != bytes; };
  if (std::any_of(ranks.begin(), ranks.end(), differs)) return ncclInvalidUsage;

  const auto all = std::make_shared<Gathering>();
  all->bytes.resize(bytes * ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const int current = std::exchange(thisThread().device, ranks[i].device);  // for the meaning of the default stream
    const bool queued = bytes == 0 || queuePart(runtime, ranks[i], i * bytes, all);
    thisThread().device = current;
    if (!queued) return ncclInvalidUsage;
    ranks[i].waiting.pop_front();
  }
  return ncclSuccess;
}

void Clique::match(Runtime& runtime) {
  const auto lags = [](const Rank& rank) { return rank.waiting.empty(); };
  while (error == ncclSuccess && std::none_of(ranks.begin(), ranks.end(), lags)) error = queueGather(runtime);
  changed_.notify_all();
}

void Clique::await(Runtime& runtime, int rank) {
  constexpr std::chrono::seconds kPatience(20);
  match(runtime);
  const auto done = [&] { return error != ncclSuccess || ranks[rank].waiting.empty(); };
  if (changed_.wait_for(runtime.mutex, kPatience, done)) return;
  std::fprintf(stderr,
               "Eigen GPU emulator: rank %d still waits for the others to call a collective. One thread that drives "
               "several ranks needs ncclGroupStart and ncclGroupEnd.\n",
               rank);
  changed_.wait(runtime.mutex, done);
}

void Clique::fail(ncclResult_t cause) {
  if (error == ncclSuccess) error = cause;
  changed_.notify_all();
}

}  // namespace Eigen::internal::emulator
