// nvcc would turn this into a kernel that stores nothing, without a word.
#include <contrib/Eigen/Tensor>

using Complex = std::complex<float>;

struct Sine {
  __host__ __device__ Complex operator()(Complex z) const {
    return std::sin(z);
  }  // expect: calling a __host__ function
};

void refused(const Eigen::GpuDevice& gpu, Eigen::TensorMap<Eigen::Tensor<Complex, 1>> z) {
  z.device(gpu) = z.unaryExpr(Sine());
}
