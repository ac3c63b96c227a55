// The ways in which users extend Eigen: custom operations, their own expressions, and evaluators in their own kernels.
#include <test/support/RandomShapes.h>

namespace test {
template <typename Arg>
class Mirrored;
}

template <typename Arg>
struct Eigen::internal::traits<test::Mirrored<Arg>> : traits<Arg> {};

// The operand's elements, last first.
template <typename Arg>
class test::Mirrored : public Eigen::TensorBase<Mirrored<Arg>, Eigen::WriteAccessors> {
 public:
  using Scalar = float;
  using CoeffReturnType = float;
  using Index = Eigen::Index;
  using Nested = Mirrored;

  explicit Mirrored(const Arg& arg) : arg_(arg) {}
  const Arg& expression() const { return arg_; }

 private:
  typename Arg::Nested arg_;
};

template <typename Arg, typename Device>
struct Eigen::TensorEvaluator<const test::Mirrored<Arg>, Device> {
  using Index = Eigen::Index;

  TensorEvaluator(const test::Mirrored<Arg>& op, const Device& device)
      : operand(op.expression(), device), last(operand.dimensions().TotalSize() - 1) {}
  const auto& dimensions() const { return operand.dimensions(); }
  bool evalSubExprsIfNeeded(float* /*output*/) { return operand.evalSubExprsIfNeeded(nullptr); }
  void cleanup() { operand.cleanup(); }
  __host__ __device__ float coeff(Index index) const { return operand.coeff(last - index); }

  TensorEvaluator<Arg, Device> operand;
  Index last;
};

template <typename Arg, typename Device>
struct Eigen::TensorEvaluator<test::Mirrored<Arg>, Device> : TensorEvaluator<const test::Mirrored<Arg>, Device> {
  using TensorEvaluator<const test::Mirrored<Arg>, Device>::TensorEvaluator;
  __host__ __device__ float& coeffRef(Eigen::Index index) { return this->operand.coeffRef(this->last - index); }
};

namespace test {
namespace {

using Extension = GpuTest;

struct StackTwice {
  template <typename Input>
  Eigen::DSizes<Index, 2> dimensions(const Input& x) const {
    return Eigen::DSizes<Index, 2>(2 * x.dimension(0), x.dimension(1));
  }
  template <typename Input, typename Output, typename Device>
  void eval(const Input& x, Output& y, const Device& device) const {
    y.device(device) = x.broadcast(list(2, 1));
  }
};

struct Subtract {
  template <typename A, typename B>
  Eigen::DSizes<Index, 2> dimensions(const A& a, const B& /*b*/) const {
    return a.dimensions();
  }
  template <typename A, typename B, typename Output, typename Device>
  void eval(const A& a, const B& b, Output& y, const Device& device) const {
    y.device(device) = a - b;
  }
};

TEST_F(Extension, CustomOperations) {
  inBothLayouts([&](auto layout) {
    const auto x = randomWhole<float, layout()>(list(5, 7), -9, 9, 1);
    EXPECT_TRUE(matchesCpu(
        gpu, 1, [](const auto& t) { return t.customOp(StackTwice()); }, x));
    EXPECT_TRUE(matchesCpu(
        gpu, 1, [](const auto& a, const auto& b) { return a.customOp(b, Subtract()); }, x, onCpu(x * x)));
  });
}

TEST_F(Extension, AFailureInsideACustomOperationStopsTheAssignment) {
  OnGpu x(gpu, filled(list(2, 3), 1.f));
  const OnGpu other(gpu, filled(list(3, 2), 1.f));
  x.device(gpu) = x.map().customOp(other.map(), Subtract());
  EXPECT_THAT(takeReport().what(), HasSubstr("(2, 3) and (3, 2)"));
  EXPECT_THAT(x.values(), testing::Each(1.f));
}

TEST_F(Extension, AFrameworksOwnExpressionRunsThroughItsEvaluator) {
  const Index n = 20000;
  OnGpu x(gpu, generate<float>(list(n), [](Index i) { return i; }));
  auto map = x.map();
  Mirrored<decltype(map)> mirrored(map);
  map.device(gpu) = mirrored * 2.f;
  EXPECT_TRUE(same(x.download(), generate<float>(list(n), [&](Index i) { return 2 * (n - 1 - i); })));
  mirrored.device(gpu) = map;
  EXPECT_TRUE(same(x.download(), generate<float>(list(n), [](Index i) { return 2 * i; })));

  const auto sums = Eigen::TensorMap<Host<float, 1>>(x.data(), 4);
  const auto scan = sums.cumsum(0);
  EXPECT_TRUE(same(evaluate(gpu, Mirrored<decltype(scan)>(scan), list(4)), vectorOf<float>({12, 6, 2, 0})));
}

template <typename Evaluator>
__global__ void readBothWays(Evaluator evaluator, float* by_coefficient, float* by_packet, int packets) {
  constexpr int kSize = Eigen::PacketType<float, Eigen::GpuDevice>::size;
  const int first = static_cast<int>(threadIdx.x) * kSize;
  if (first + kSize > packets) return;
  Eigen::internal::pstoreu(by_packet + first, evaluator.template packet<Eigen::Unaligned>(first));
  for (int i = first; i < first + kSize; ++i) by_coefficient[i] = evaluator.coeff(i);
}

template <typename Build>
void compareInOwnKernel(const Eigen::GpuDevice& gpu, const Build& build) {
  const auto host = randomWhole<float>(list(16, 16), -9, 9, 1);
  const auto expected = onCpu(build(mapOf(host)));
  const OnGpu x(gpu, host);
  const auto map = x.map();
  const auto expr = build(map);
  Eigen::TensorEvaluator<decltype(expr), Eigen::GpuDevice> evaluator(expr, gpu);
  evaluator.evalSubExprsIfNeeded(nullptr);
  const OnGpu a(gpu, onCpu(-expected)), b(gpu, onCpu(-expected));
  LAUNCH_GPU_KERNEL(readBothWays, 1, 256, 0, gpu, evaluator, a.data(), b.data(), static_cast<int>(expected.size()));
  evaluator.cleanup();
  EXPECT_TRUE(same(a.download(), expected));
  EXPECT_TRUE(same(b.download(), expected));
}

TEST_F(Extension, EvaluatorsWorkInAUsersKernel) {
  compareInOwnKernel(gpu, [](const auto& x) { return x * x + x.cumsum(1); });
  compareInOwnKernel(gpu, [](const auto& x) { return x.sum(list(0)) + (x * 2.f).eval().chip(3, 0); });
}

TEST_F(Extension, TheExecutorTakesAnEvaluationIntoABuffer) {
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  const OnGpu y(gpu, vectorOf<float>({0, 0, 0}));
  const auto map = x.map();
  const auto doubled = map * 2.f;
  using EvalTo = Eigen::TensorEvalToOp<decltype(doubled)>;
  Eigen::internal::TensorExecutor<const EvalTo, Eigen::GpuDevice>::run(EvalTo(y.data(), doubled), gpu);
  EXPECT_THAT(y.values(), testing::ElementsAre(2, 4, 6));
}

TEST_F(Extension, ATensorRefServesOnlyForATensorInMemory) {
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  auto map = x.map();
  const Eigen::TensorRef<Host<float, 1>> stored = map;
  EXPECT_TRUE(same(evaluate(gpu, stored * 2.f, list(3)), vectorOf<float>({2, 4, 6})));
  auto mirrored = map.reverse(Eigen::array<bool, 1>{true});
  const Eigen::TensorRef<Host<float, 1>> lazy = mirrored;
  expectRefused(*this, gpu, lazy * 2.f, "only the host can evaluate");
}

}  // namespace
}  // namespace test
