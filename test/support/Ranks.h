// A fixture with one rank on each GPU at hand.
#pragma once

#include <contrib/Eigen/Nccl>
#include <cstdlib>
#include <deque>
#include <thread>

#include "Tensors.h"

namespace test {

using Eigen::contrib::AllReduced;
using Eigen::contrib::GpuTensor;
using Eigen::contrib::Shard;

struct Rank {
  explicit Rank(int ordinal) : number(ordinal), stream(ordinal) {}

  int number;
  Eigen::contrib::GpuStream stream;
  Eigen::GpuDevice gpu{&stream};
  ncclComm_t comm = nullptr;
};

class RanksTest : public testing::Test, public Recorder {
 protected:
  void SetUp() override {
    setenv("NCCL_P2P_DIRECT_DISABLE", "1", 0);
    ASSERT_EQ(gpuGetDeviceCount(&size), gpuSuccess);
    std::vector<ncclComm_t> comms(size);
    ASSERT_EQ(ncclCommInitAll(comms.data(), size, nullptr), ncclSuccess);
    for (int ordinal = 0; ordinal < size; ++ordinal) ranks.emplace_back(ordinal).comm = comms[ordinal];
  }

  void TearDown() override { disconnect(); }

  void disconnect() {
    for (Rank& rank : ranks) rank.gpu.synchronize();
    for (Rank& rank : ranks) EXPECT_EQ(ncclCommAbort(std::exchange(rank.comm, nullptr)), ncclSuccess);
  }

  // As separate processes would.
  void reconnect([[maybe_unused]] bool blocking) {
    disconnect();
    ncclUniqueId id;
    ASSERT_EQ(ncclGetUniqueId(&id), ncclSuccess);
    inThreads([&](Rank& rank) {
      EXPECT_EQ(gpuSetDevice(rank.number), gpuSuccess);
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 14, 0)
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.blocking = blocking ? 1 : 0;
      EXPECT_PRED1(succeeds, ncclCommInitRankConfig(&rank.comm, size, id, rank.number, &config));
#else
      EXPECT_EQ(ncclCommInitRank(&rank.comm, size, id, rank.number), ncclSuccess);
#endif
    });
  }

  static bool succeeds(ncclResult_t result) {
    return result == ncclSuccess || Eigen::internal::gpu::meansInProgress(result);
  }

  // GPU 0 is current in each of the threads.
  void inThreads(const std::function<void(Rank&)>& work) {
    std::deque<std::thread> threads;
    for (Rank& rank : ranks) threads.emplace_back([&] { work(rank); });
    for (std::thread& thread : threads) thread.join();
  }

  template <typename Reduce>
  auto inGroup(const Reduce& reduce) {
    std::vector<decltype(reduce(ranks[0]))> results(ranks.size());
    EXPECT_EQ(ncclGroupStart(), ncclSuccess);
    for (Rank& rank : ranks) results[rank.number] = reduce(rank);
    EXPECT_PRED1(succeeds, ncclGroupEnd());
    return results;
  }

  // Each rank holds 1, 2, 3.
  std::deque<GpuTensor<float, 1>> counts() {
    std::deque<GpuTensor<float, 1>> parts;
    for (Rank& rank : ranks) parts.emplace_back(rank.gpu, 3).setValues({1, 2, 3});
    return parts;
  }

  static AllReduced<float, 0> sumOf(const Rank& rank, const GpuTensor<float, 1>& part) {
    return Shard(rank.gpu, rank.comm, part, 0).sum();
  }

  // -1 if nothing is assigned.
  static float valueOf(const Rank& rank, const AllReduced<float, 0>& result) {
    GpuTensor<float, 0> value(rank.gpu);
    value.setValues(-1);
    value.device(rank.gpu) = result;
    return value.toHost()();
  }

  void expectRanksWork() {
    const auto parts = counts();
    const auto sums = inGroup([&](Rank& rank) { return sumOf(rank, parts[rank.number]); });
    for (Rank& rank : ranks) EXPECT_EQ(valueOf(rank, sums[rank.number]), 6 * size);
  }

  int size = 0;
  std::deque<Rank> ranks;
};

}  // namespace test
