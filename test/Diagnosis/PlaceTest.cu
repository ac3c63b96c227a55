// Every report names the user's statement, and its scopes.
#include <test/support/DeathTest.h>
#include <test/support/Tensors.h>

#include <thread>

#include "Mistakes.h"

namespace test {
namespace {

namespace contrib = Eigen::contrib;
using contrib::GpuScope;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::Not;

#if defined(EIGEN_GPU_LIBBACKTRACE)
constexpr bool kReadsDebugInformation = true;
#else
constexpr bool kReadsDebugInformation = false;
#endif

using Build = std::vector<Mistake> (*)();
constexpr Build kBuilds[] = {mistakesAtO0, mistakesAtO3InSharedLibrary,
#if defined(WITH_OTHER_COMPILER)
                             mistakesOfOtherCompilerAtO0InSharedLibrary, mistakesOfOtherCompilerAtO3
#endif
};

class EachBuild : public GpuTest, public testing::WithParamInterface<Build> {};

TEST_P(EachBuild, NamesTheLineOfEachKindOfReport) {
  for (const Mistake& mistake : GetParam()()) {
    if (mistake.kind == GpuErrorKind::ContextLost) continue;
    SCOPED_TRACE(mistake.function);
    int line = 0;
    mistake.make(gpu, line);
    const GpuError error = takeReport();
    SCOPED_TRACE(error.what());
    EXPECT_EQ(error.kind(), mistake.kind);
    if (mistake.needs_debug_information && !kReadsDebugInformation) {
      EXPECT_THAT(error.what(), ContainsRegex("\n  address .* 0x"));
      continue;
    }
    EXPECT_EQ(error.userLine(), line);
    EXPECT_THAT(error.userFile(), EndsWith("Mistakes.cu"));
    EXPECT_THAT(error.userFunction(), HasSubstr(mistake.function));
    EXPECT_THAT(error.what(), HasSubstr("\n  in        " + error.userFile() + ":" + std::to_string(line) + ", in "));
  }
}

INSTANTIATE_TEST_SUITE_P(Place, EachBuild, testing::ValuesIn(kBuilds));

using PlaceDeathTest = ProcessDeathTest;

TEST_F(PlaceDeathTest, ALostContextNamesTheKernelThatRanTheUsersCode) {
  const auto provoke = [](const Mistake& mistake) {
    static int line = 0;
    Eigen::setGpuErrorHandler([](const GpuError& error) {
      std::fprintf(stderr, "%s\n", error.what());
      const bool sure = std::strstr(error.what(), "or in") == nullptr;
      std::_Exit(error.kind() == GpuErrorKind::ContextLost && error.userLine() == line && sure ? 7 : 1);
    });
    mistake.make(OwnStream().gpu, line);
  };
  for (const Build build : kBuilds) {
    for (const Mistake& mistake : build()) {
      if (mistake.kind == GpuErrorKind::ContextLost) {
        EXPECT_EXIT(provoke(mistake), testing::ExitedWithCode(7), "Mistakes.cu");
      }
    }
  }
}

TEST(LostContext, WithoutASuspectTheLastLaunchIsNotBlamedAlone) {
  using namespace Eigen::internal::gpu;
  LaunchLog log;
  log.add({1, nullptr, &log.intern("kernel", "ours.h", 1), {log.intern(Caller("model.cu", 7, "step")), nullptr}}, {});
  ErrorDetails details;
  details.kind = GpuErrorKind::ContextLost;
  log.explainFault(details);
  EXPECT_THAT(GpuError(details).what(), ContainsRegex("in +model.cu:7, in step\n  or in +a kernel that other code"));
}

struct RequirePositive {
  __host__ __device__ float operator()(float x) const { return EIGEN_GPU_ASSERT(x > 0, x) ? x : 1; }
};

class Place : public GpuTest {
 protected:
  // Stands for a statement on this line.
  void assignAt(int line, const OnGpu<float, 1>& source) {
    const Eigen::internal::gpu::InStatement statement(Eigen::internal::gpu::Caller("model.cu", line, "step"));
    Eigen::internal::gpu::assign(y.map(), source.unaryExpr(RequirePositive()), gpu);
  }

  OnGpu<float, 1> good{gpu, vectorOf<float>({1})}, bad{gpu, vectorOf<float>({-1})}, y{gpu, list(1)};
};

std::string mentionOf(int line) { return "PlaceTest.cu:" + std::to_string(line); }

__attribute__((noinline)) void fillNothing(const Eigen::GpuDevice& gpu) {
  gpu.memset(nullptr, 0, 4);
  EXPECT_TRUE(gpu.ok());
}

TEST_F(Place, WithoutACallerThereIsTheFunctionOrAnAddress) {
  fillNothing(gpu);
  const GpuError error = takeReport();
  if (kReadsDebugInformation) {
    EXPECT_THAT(error.userFunction(), HasSubstr("fillNothing"));
  }
  EXPECT_THAT(error.what(), ContainsRegex(error.userFile().empty() ? "address +/.* 0x[0-9a-f]+\n" : "PlaceTest.cu"));
}

TEST_F(Place, StatementsBetweenTwoWaitsAreToldApartInTheOrderOfTheStream) {
  const int first = __LINE__ + 1;
  const auto early = [&] { y.device(gpu) = bad.unaryExpr(RequirePositive()); };
  y.device(gpu) = good.unaryExpr(RequirePositive());
  y.device(gpu) = bad.unaryExpr(RequirePositive());
  early();
  y.device(gpu) = bad.unaryExpr(RequirePositive());
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_THAT(error.what(), ContainsRegex("in +[^\n]*" + mentionOf(first + 2) + ".*also +[^\n]*" + mentionOf(first) +
                                          ".*also +[^\n]*" + mentionOf(first + 4)));
  EXPECT_THAT(error.what(), Not(HasSubstr(mentionOf(first + 1))));
  EXPECT_EQ(error.failures(), 3U);
}

TEST_F(Place, OurChecksOfDataNameTheirCallAndTheAssignment) {
  const OnGpu outside(gpu, vectorOf<int>({4}));
  const int line = __LINE__ + 1;
  const auto gathered = contrib::gather(good, outside, 0);
  y.device(gpu) = gathered;
  gpu.synchronize();
  GpuError error = takeReport();
  EXPECT_EQ(error.userLine(), line);
  EXPECT_THAT(error.what(), ContainsRegex("assigned +[^\n]*" + mentionOf(line + 1)));
  EXPECT_EQ(valuesOf(error), "index = 4, extent = 1");

  const Host<float, 1> on_host = vectorOf<float>({NAN});
  const Host<float, 1> copied = contrib::checkFinite(on_host);
  EXPECT_EQ(takeReport().userLine(), __LINE__ - 1);
}

TEST_F(Place, ATieAndAnIntegerDivisionHaveTheirLines) {
  const OnGpu zero(gpu, vectorOf<int>({0}));
  contrib::tie(y, y).device(gpu) = std::make_tuple(good.map(), bad.map());
  EXPECT_EQ(takeReport().userLine(), __LINE__ - 1);
  zero.map().device(gpu) = zero / zero;
  gpu.synchronize();
  EXPECT_EQ(takeReport().userLine(), __LINE__ - 2);
}

TEST_F(Place, IsExactAmongHundredsOfStatementsThatCanAssert) {
  for (int line = 1; line <= 300; ++line) assignAt(line, line == 290 ? bad : good);
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_EQ(error.userLine(), 290);
  EXPECT_THAT(error.what(), Not(HasSubstr("or in")));
}

TEST_F(Place, BeyondThatItIsOneOfAFewThatAreNamed) {
  for (int line = 1; line <= 800; ++line) assignAt(line, line == 790 ? bad : good);
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), ContainsRegex("model.cu:790, in step"));
}

TEST_F(Place, ScopesNestAndAreThoseOfTheLaunch) {
  {
    const GpuScope model("model");
    for (int layer = 0; layer < 5; ++layer) {
      const GpuScope scope("layer " + std::to_string(layer));
      assignAt(1, layer == 3 ? bad : good);
    }
    y.device(gpu) = decltype(y.map())(y.data(), 2);
    EXPECT_EQ(takeReport().scope(), "model");
    std::thread([&] { y.device(gpu) = decltype(y.map())(y.data(), 2); }).join();
    EXPECT_EQ(takeReport().scope(), "");
  }
  const GpuScope later("later");
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_EQ(error.scope(), "model / layer 3");
  EXPECT_THAT(error.what(), HasSubstr("\n  scope     model / layer 3\n"));
}

TEST_F(Place, AScopeMayEndOutOfTurn) {
  auto outer = std::make_unique<GpuScope>("outer");
  auto inner = std::make_unique<GpuScope>("inner");
  outer.reset();
  inner.reset();
  assignAt(1, bad);
  gpu.synchronize();
  EXPECT_EQ(takeReport().scope(), "");
}

TEST_F(Place, LabelsThatNeverRecurLeaveRoomForMoreAndForThoseOfAGraph) {
  const Graph graph(gpu, [&] {
    const GpuScope scope("captured");
    assignAt(2, bad);
  });
  for (int step = 0; step <= 700; ++step) {
    const GpuScope scope("step " + std::to_string(step));
    assignAt(1, step == 700 ? bad : good);
    if (step % 20 == 0) gpu.synchronize();
  }
  EXPECT_EQ(takeReport().scope(), "step 700");
  graph.replay();
  gpu.synchronize();
  EXPECT_EQ(takeReport().scope(), "captured");
}

TEST_F(Place, WithoutWaitsALabelIsDroppedAndNeverWrong) {
  for (int step = 0; step <= 400; ++step) {
    const GpuScope scope("step " + std::to_string(step));
    assignAt(1, step == 400 ? bad : good);
  }
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_EQ(error.userLine(), 1);
  EXPECT_EQ(error.scope(), "");
}

TEST(Risk, OnlyTheUsersOwnTypesCountAsTheirCode) {
  using namespace Eigen::internal::gpu;
  const Host<float, 2> x(2, 3);
  const auto isUsers = [](const auto& expr) { return namesUsersType(typeNameOf<std::decay_t<decltype(expr)>>()); };
  EXPECT_FALSE(isUsers(contrib::softmax(x.cast<Eigen::half>(), 1).cast<std::complex<double>>().sum(list(0))));
  EXPECT_FALSE(isUsers(x.cast<std::uint64_t>().argmax(1) > Index{3}));
  EXPECT_TRUE(isUsers(x.unaryExpr(RequirePositive()).sum()));
  EXPECT_TRUE(isUsers(x.unaryExpr([](float v) { return v; })));
}

}  // namespace
}  // namespace test
