// MISTAKES names the function that lists these.
#include "Mistakes.h"

namespace {

namespace contrib = Eigen::contrib;
using Eigen::GpuDevice;
using Kind = Eigen::GpuErrorKind;
using Vector = contrib::GpuTensor<float, 1>;

struct RequireOne {
  __host__ __device__ float operator()(float x) const { return EIGEN_GPU_ASSERT(x == 1, x) ? x : 1; }
};

__global__ void writeThrough(int* pointer) {
#if defined(EIGEN_GPU_EMULATOR)
  if (pointer == nullptr) Eigen::internal::emulator::fault(cudaErrorIllegalAddress, "null");
#endif
  *pointer = 1;
}

// No input makes a vendor's library fail, so this stands in for one.
struct CallFailingLibrary {
  template <typename Input>
  Vector::Dimensions dimensions(const Input& input) const {
    return input.dimensions();
  }
  template <typename Input, typename Output, typename Device>
  void eval(const Input& /*input*/, Output& /*output*/, const Device& /*device*/) const {
    using namespace Eigen::internal::gpu;
    const LibraryFunction<> function{"fail", {[](int) { return std::string("FAILED"); }, 2}, [] { return 1; }};
    EIGEN_GPU_TRY(gpuLibraryCall(function));
  }
};

void shapes(const GpuDevice& gpu, int& line) {
  Vector three(gpu, 3), two(gpu, 2);
  line = __LINE__ + 1;
  three.device(gpu) += two;
}

void shapesOfOwner(const GpuDevice& gpu, int& line) {
  Vector three(gpu, 3), two(gpu, 2);
  line = __LINE__ + 1;
  three = three + two;
}

void extent(const GpuDevice& gpu, int& line) {
  line = __LINE__ + 1;
  const Vector negative(gpu, -1);
}

void emptyGraph(const GpuDevice& gpu, int& line) {
  contrib::GpuGraph graph(gpu, [] {});
  const contrib::GpuGraph heir = std::move(graph);
  line = __LINE__ + 1;
  graph.replay();  // NOLINT(bugprone-use-after-move)
}

void ownCheck(const GpuDevice& /*gpu*/, int& line) {
  line = __LINE__ + 1;
  EIGEN_GPU_RUNTIME_CHECK(gpuSetDevice(9999));
}

// In the place of a tail call.
void copy(const GpuDevice& gpu, int& line) {
  line = __LINE__ + 1;
  gpu.memcpyHostToDevice(nullptr, &line, sizeof line);
}

void inStandardContainer(const GpuDevice& gpu, int& line) {
  std::vector<Vector> all;
  line = __LINE__ + 1;
  all.emplace_back(gpu, -1);
}

void launch(const GpuDevice& gpu, int& line) {
  line = __LINE__ + 1;
  LAUNCH_GPU_KERNEL(writeThrough, 1, 100000, 0, gpu, nullptr);
}

void earlier(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3);
  static_cast<void>(EIGEN_GPU_VENDOR(SetDevice)(9999));
  line = __LINE__ + 1;
  x.setZero();
}

void library(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3), y(gpu, 3);
  line = __LINE__ + 1;
  y.device(gpu) = x.view().customOp(CallFailingLibrary());
}

void assertion(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3), y(gpu, 3);
  x.setZero();
  line = __LINE__ + 1;
  y.device(gpu) = x.unaryExpr(RequireOne());
  x.device(gpu) = y.unaryExpr(RequireOne());
  gpu.synchronize();
}

void assertionInGraph(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3), y(gpu, 3);
  const contrib::GpuGraph graph(gpu, [&] {
    y.setConstant(1);
    x.device(gpu) = y.unaryExpr(RequireOne());
    y.setZero();
    line = __LINE__ + 1;
    x.device(gpu) = y.unaryExpr(RequireOne());
  });
  graph.replay();
  gpu.synchronize();
}

void dataCheck(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3);
  x.setConstant(INFINITY);
  line = __LINE__ + 1;
  const auto checked = contrib::checkFinite(x);
  x.device(gpu) = checked;
  gpu.synchronize();
}

void fault(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3);
  x.device(gpu) = x.setConstant(1).unaryExpr(RequireOne());
  gpu.synchronize();
  line = __LINE__ + 1;
  LAUNCH_GPU_KERNEL(writeThrough, 1, 1, 0, gpu, nullptr);
  for (int i = 0; i < 10; ++i) x.setZero();
  gpu.synchronize();
}

void faultInGraph(const GpuDevice& gpu, int& line) {
  Vector x(gpu, 3);
  const contrib::GpuGraph graph(gpu, [&] {
    line = __LINE__ + 1;
    LAUNCH_GPU_KERNEL(writeThrough, 1, 1, 0, gpu, nullptr);
    x.setZero();
  });
  gpu.synchronize();
  graph.replay();
  x.setZero();
  gpu.synchronize();
}

}  // namespace

std::vector<Mistake> MISTAKES() {
  return {{"shapes", Kind::Contract, shapes},
          {"shapesOfOwner", Kind::Contract, shapesOfOwner},
          {"extent", Kind::Contract, extent},
          {"emptyGraph", Kind::Contract, emptyGraph},
          {"ownCheck", Kind::RuntimeCall, ownCheck},
          {"copy", Kind::RuntimeCall, copy, true},
          {"inStandardContainer", Kind::Contract, inStandardContainer, true},
          {"launch", Kind::Launch, launch},
          {"earlier", Kind::Earlier, earlier},
          {"library", Kind::LibraryCall, library},
          {"assertion", Kind::Assertion, assertion},
          {"operator()", Kind::Assertion, assertionInGraph},
          {"dataCheck", Kind::Assertion, dataCheck},
          {"fault", Kind::ContextLost, fault},
          {"operator()", Kind::ContextLost, faultInGraph}};
}
