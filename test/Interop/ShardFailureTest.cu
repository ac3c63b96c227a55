// What goes wrong in a reduction across ranks is reported once, and leaves no rank waiting where that can be had.
#include "../support/Ranks.h"

namespace test {
namespace {

class ShardFailure : public RanksTest {
 protected:
  void expectReport(GpuErrorKind kind, const std::string& words) {
    const GpuError report = takeReport();
    EXPECT_EQ(report.kind(), kind) << report.what();
    EXPECT_THAT(report.what(), HasSubstr(words));
  }

  // The last rank has failed, which has been reported.
  void expectOthersToHear(const std::vector<AllReduced<float, 0>>& sums) {
    for (Rank& rank : ranks) {
      EXPECT_EQ(valueOf(rank, sums[rank.number]), -1);
      if (&rank == &ranks.back()) break;
      const GpuError report = takeReport();
      EXPECT_THAT(report.condition(), HasSubstr("every rank has reduced its shard"));
      EXPECT_EQ(valuesOf(report), "rank = " + std::to_string(size - 1));
    }
    expectRanksWork();
  }
};

TEST_F(ShardFailure, BadAxesAreNamed) {
  const Rank& rank = ranks[0];
  const GpuTensor<float, 2> x(rank.gpu, 2, 3);
  GpuTensor<float, 1> y(rank.gpu, 5);
  y = Shard(rank.gpu, rank.comm, x, 0).sum(list(1));
  expectReport(GpuErrorKind::Contract, "axes (1) leaves out axis 0, along which its shard of shape (2, 3) is joined");
  y = Shard(rank.gpu, rank.comm, x, 2).sum(list(1));
  expectReport(GpuErrorKind::Contract, "a shard of shape (2, 3) is joined along axis 2");
  y.device(rank.gpu) = Shard(rank.gpu, rank.comm, x, 0).sum(list(7));
  expectReport(GpuErrorKind::Contract, "names axis 7");
  EXPECT_EQ(y.size(), 5);
  expectRanksWork();
}

TEST_F(ShardFailure, ANullCommunicatorIsNamed) {
  EXPECT_EQ(valueOf(ranks[0], Shard(ranks[0].gpu, nullptr, counts()[0], 0).sum()), -1);
  expectReport(GpuErrorKind::Contract, "the communicator is null");
  EXPECT_FALSE(Eigen::contrib::synchronize(ranks[0].gpu, nullptr));
  expectReport(GpuErrorKind::Contract, "the communicator is null");
}

TEST_F(ShardFailure, AResultIsReadOnlyOnItsStreamAndWhileItIsThere) {
  const auto parts = counts();
  auto sums = inGroup([&](Rank& rank) { return sumOf(rank, parts[rank.number]); });
  EXPECT_EQ(valueOf(Rank(0), sums[0]), -1);
  expectReport(GpuErrorKind::Contract, "on another stream");
  const AllReduced<float, 0> taken = std::move(sums[0]);
  EXPECT_EQ(valueOf(ranks[0], sums[0]), -1);
  expectReport(GpuErrorKind::Contract, "has been moved from");
  EXPECT_EQ(valueOf(ranks[0], taken), 6 * size);
}

TEST_F(ShardFailure, ARankWithABadShardTellsTheOthers) {
  const auto parts = counts();
  const auto sums = inGroup([&](Rank& rank) {
    const float* data = &rank == &ranks.back() ? nullptr : parts[rank.number].data();
    return Shard(rank.gpu, rank.comm, GpuTensor<float, 1>::ConstView(data, 3), 0).sum();
  });
  expectReport(GpuErrorKind::Contract, "is null");
  expectOthersToHear(sums);
}

TEST_F(ShardFailure, ARankTellsTheOthersThoughItsHandlerThrows) {
  const auto parts = counts();
  inThreads([&](Rank& rank) { sumOf(rank, parts[rank.number]); });
  const Eigen::GpuErrorHandler recorder = Eigen::setGpuErrorHandler([](const GpuError& error) { throw error; });
  inThreads([&](Rank& rank) {
    try {
      valueOf(rank, Shard(rank.gpu, rank.comm, parts[rank.number], &rank == &ranks.back() ? 1 : 0).sum());
      ADD_FAILURE() << "rank " << rank.number << " heard nothing";
    } catch (const GpuError& error) {
      EXPECT_THAT(error.what(), HasSubstr(&rank == &ranks.back() ? "joined along axis 1" : "every rank has reduced"));
    }
  });
  Eigen::setGpuErrorHandler(recorder);
  expectRanksWork();
}

TEST_F(ShardFailure, TheWaitReportsAssertions) {
  const Rank& rank = ranks[0];
  GpuTensor<float, 1> x(rank.gpu, 1);
  x.setValues({INFINITY});
  x = Eigen::contrib::checkFinite(x);
  EXPECT_FALSE(Eigen::contrib::synchronize(rank.gpu, rank.comm));
  expectReport(GpuErrorKind::Assertion, "inf");
}

class ShardFailureAmongSeveral : public ShardFailure {
 protected:
  void SetUp() override {
    ShardFailure::SetUp();
    if (size < 2) GTEST_SKIP() << "it needs two GPUs";
  }
};

TEST_F(ShardFailureAmongSeveral, ACommunicatorOfAnotherGpuIsNamed) {
  EXPECT_EQ(valueOf(ranks[0], Shard(ranks[0].gpu, ranks[1].comm, counts()[0], 0).sum()), -1);
  expectReport(GpuErrorKind::Contract, "the communicator of rank 1 is on GPU 1, but the GpuDevice is on GPU 0");
}

TEST_F(ShardFailureAmongSeveral, AnAssignmentInsideTheGroupIsRefused) {
  const auto parts = counts();
  const auto sums = inGroup([&](Rank& rank) {
    auto sum = sumOf(rank, parts[rank.number]);
    EXPECT_EQ(valueOf(rank, sum), -1);
    expectReport(GpuErrorKind::Assertion, "only after its group has ended");
    return sum;
  });
  EXPECT_EQ(valueOf(ranks[1], sums[1]), 6 * size);
}

TEST_F(ShardFailureAmongSeveral, RanksThatDisagreeAllHearOfIt) {
  const auto parts = counts();
  for (const bool by_shape : {false, true}) {
    const auto results = inGroup([&](Rank& rank) {
      const bool odd = rank.number == 1;
      const Shard shard(rank.gpu, rank.comm, parts[rank.number].reshape(odd && by_shape ? list(1, 3) : list(3, 1)), 0);
      return odd && !by_shape ? shard.mean() : shard.sum();
    });
    for (Rank& rank : ranks) {
      EXPECT_EQ(valueOf(rank, results[rank.number]), -1);
      expectReport(GpuErrorKind::Assertion, "one reduction, of shards that fit together");
    }
  }
}

#if defined(EIGEN_GPU_EMULATOR)

TEST_F(ShardFailureAmongSeveral, NothingWaitsForTheGpu) {
  const auto parts = counts();
  GpuTensor<float, 0> total(ranks[1].gpu);
  expectRanksWork();
  std::vector<std::string> calls;
  Eigen::emulator::observeCalls([&](const char* name) { calls.emplace_back(name); });
  total = inGroup([&](Rank& rank) { return sumOf(rank, parts[rank.number]); })[1];
  Eigen::emulator::observeCalls(nullptr);
  EXPECT_THAT(calls, testing::Contains("ncclAllGather").Times(size));
  EXPECT_THAT(calls, testing::Each(testing::Not(testing::MatchesRegex(".*Synchronize|cuda(Free|Malloc|Memcpy)"))));
  EXPECT_EQ(total.toHost()(), 6 * size);
}

TEST_F(ShardFailureAmongSeveral, ARankThatIsGoneIsSeenAtEachStep) {
  const auto parts = counts();
  const auto sums = inGroup([&](Rank& rank) { return sumOf(rank, parts[rank.number]); });
  ncclCommAbort(std::exchange(ranks[1].comm, nullptr));
  const auto expectGone = [&] {
    const GpuError report = takeReport();
    EXPECT_EQ(report.kind(), GpuErrorKind::LibraryCall);
    EXPECT_EQ(report.libraryStatus(), ncclRemoteError);
    EXPECT_THAT(report.what(), HasSubstr("asynchronous error"));
  };
  EXPECT_EQ(valueOf(ranks[0], sums[0]), -1);
  expectGone();
  EXPECT_FALSE(Eigen::contrib::synchronize(ranks[0].gpu, ranks[0].comm));
  expectGone();
  EXPECT_EQ(valueOf(ranks[0], sumOf(ranks[0], parts[0])), -1);
  expectGone();
  reconnect(true);
  expectRanksWork();
}

// On the last rank, whose GPU is not the current one. Another rank gets the right sum or an error, never a wrong one.
TEST_F(ShardFailureAmongSeveral, EachCallThatFailsIsOneReport) {
  const auto parts = counts();
  Rank& last = ranks.back();
  GpuTensor<float, 0> total(last.gpu);
  expectRanksWork();
  disconnect();  // it waits for the frees
  const std::int64_t allocations = Eigen::emulator::counters().live_allocations;
  int of_the_library = 0;
  for (std::int64_t n = 1, calls = n; n <= calls; ++n) {
    SCOPED_TRACE(n);
    reconnect(false);
    std::vector<AllReduced<float, 0>> sums(size - 1);
    ncclGroupStart();
    for (int rank = 0; rank < size - 1; ++rank) sums[rank] = sumOf(ranks[rank], parts[rank]);
    ncclGroupEnd();

    bool joined = false;
    const std::int64_t before = Eigen::emulator::counters().calls;
    Eigen::emulator::observeCalls([&](const std::string& name) {
      joined |= name == "ncclAllGather" && Eigen::emulator::counters().calls + 1 != before + n;
    });
    Eigen::emulator::failNthCall(n);
    total = sumOf(last, parts.back());
    Eigen::emulator::failNthCall(0);
    Eigen::emulator::observeCalls(nullptr);
    const bool failed = Eigen::emulator::counters().calls - before >= n;
    if (failed) {
      calls = n + 1;
      of_the_library += takeReport().kind() == GpuErrorKind::LibraryCall ? 1 : 0;
    }

    if (!joined) ncclCommAbort(std::exchange(last.comm, nullptr));
    const float heard = valueOf(ranks[0], sums[0]);
    EXPECT_EQ(takeReports().size(), heard == 6 * size ? 0U : 1U);
    EXPECT_THAT(heard, testing::AnyOf(6 * size, failed ? -1 : 6 * size));
    sums.clear();
    disconnect();
    EXPECT_EQ(Eigen::emulator::counters().live_allocations, allocations);
    ASSERT_EQ(gpuSetDevice(0), gpuSuccess);
  }
  EXPECT_GE(of_the_library, 7);
}

#endif

}  // namespace
}  // namespace test
