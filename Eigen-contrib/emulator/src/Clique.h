// The ranks of one communicator, and the collective calls that wait for each other. The runtime's lock guards it.
#pragma once

#include <nccl.h>

#include <condition_variable>

#include "Runtime.h"

namespace Eigen::internal::emulator {

struct GatherCall {
  const void* from;
  void* to;
  std::size_t bytes;
  cudaStream_t stream;
};

struct Clique {
  struct Rank {
    int device = -1;  // until it has joined
    std::deque<GatherCall> waiting;
  };

  explicit Clique(int size) : ranks(static_cast<std::size_t>(size)) {}

  // Puts on the streams each collective that all ranks have called.
  void match(Runtime& runtime);
  // Lets other threads use the runtime until the calls of this rank are on its stream, or can never be.
  void await(Runtime& runtime, int rank);
  void fail(ncclResult_t cause);

  std::vector<Rank> ranks;
  ncclResult_t error = ncclSuccess;

 private:
  ncclResult_t queueGather(Runtime& runtime);

  std::condition_variable_any changed_;
};

}  // namespace Eigen::internal::emulator
