#include "Assignments.h"

// The second build has a namespace of its own, so that one program can hold both.
#if defined(EIGEN_GPU_NO_RUNTIME_CHECKS)
#define Eigen UncheckedEigen
#define withChecks withoutChecks
#endif

#include <contrib/Eigen/Tensor>
#include <memory>

namespace overhead {
namespace {

// Each is an allocation of its own, which costs the checks most.
struct Tensors {
  template <int Rank>
  using Tensor = Eigen::contrib::GpuTensor<float, Rank, Eigen::RowMajor>;

  Tensors() {
    for (Tensor<2>* input : {&a, &b, &c, &tall}) input->setConstant(1);
  }

  Eigen::contrib::GpuStream stream;
  Eigen::GpuDevice gpu{&stream};
  Tensor<2> a{gpu, 128, 128}, b{gpu, 128, 128}, c{gpu, 128, 128}, y{gpu, 128, 128}, tall{gpu, 8192, 128};
  Tensor<1> line{gpu, 128};
};

#if !defined(EIGEN_GPU_EMULATOR)
__global__ void doNothing() {}
#endif

// What the runtime takes by itself.
void launchBare([[maybe_unused]] const Eigen::GpuDevice& gpu) {
#if !defined(EIGEN_GPU_EMULATOR)
  doNothing<<<1, 1, 0, gpu.stream()>>>();
#endif
}

}  // namespace

std::vector<Assignment> withChecks() {
  const auto t = std::make_shared<Tensors>();
  const auto wait = [=] { t->gpu.synchronize(); };
  const Eigen::array<int, 1> column{0}, row{1};
  const Eigen::array<int, 2> swapped{1, 0};
  return {{"bare_launch", [=] { launchBare(t->gpu); }, wait},
          {"sum", [=] { t->line.device(t->gpu) = t->a.sum(row); }, wait},
          {"sum_in_two_kernels", [=] { t->line.device(t->gpu) = t->tall.sum(column); }, wait},
          {"squared_distance", [=] { t->line.device(t->gpu) = (t->a - t->b).square().sum(row); }, wait},
          {"multiply_add", [=] { t->y.device(t->gpu) = t->a * t->b + t->c; }, wait},
          {"softmax", [=] { t->y.device(t->gpu) = Eigen::contrib::softmax(t->a, 1); }, wait},
          {"transpose", [=] { t->y.device(t->gpu) = t->a.shuffle(swapped); }, wait},
          {"cumsum", [=] { t->y.device(t->gpu) = t->a.cumsum(1); }, wait}};
}

}  // namespace overhead
