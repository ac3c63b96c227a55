// None of these may compile. Refusals.cmake looks for each message that follows "expect:".
// The compiler words the types in its own way, on any line.
// mentions: keepsValues.*float. (To = )?bool
// mentions: keepsValues.*float. (To = )?int
#include <contrib/Eigen/Tensor>

template <typename T, int Rank, int Layout = Eigen::ColMajor>
using Map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Layout>>;

void refused(const Eigen::GpuDevice& gpu, Map<float, 2> x, const Map<float, 2, Eigen::RowMajor>& by_rows,
             const Map<int, 2>& integers, Map<std::complex<float>, 0> z) {
  x.device(gpu) = x.scan(0, Eigen::internal::MeanReducer<float>());  // expect: no running mean
  x.device(gpu) = x.convolve(x, Eigen::array<int, 1>{0});            // expect: one axis for each axis of its kernel
  Eigen::contrib::variance(integers);                                // expect: takes real floating-point numbers
  Eigen::contrib::spread(x);                                         // expect: take a reduction
  x.device(gpu) = by_rows;                                           // expect: assignment have different layouts
  x.device(gpu) = x + by_rows;                                       // expect: operands have different layouts
  x.device(gpu) = integers;                                          // expect: different scalar types
  z.device(gpu) = z.maximum();                                       // expect: Complex numbers have no maximum
  x.device(gpu) = Eigen::contrib::gather(x, x.chip<0>(0), 0);        // expect: tensor of integers
  x.device(gpu) = ((x > 2.f) * x).cast<float>();                     // expect: operand would be truncated
  x.device(gpu) = (integers * x).cast<float>();                      // expect: operand would be truncated
  x.device(gpu) = (x > 0.f).select(x, 0.f);                          // expect: in place of a scalar s, write t.constant
  Eigen::contrib::sort(z.reshape(Eigen::array<int, 1>{1}), 0);       // expect: Only real numbers have an order
  Eigen::contrib::along(x, 0);                                       // expect: one integer for each axis
  Eigen::contrib::matmul(x, integers);                               // expect: operands of one scalar type
  x = Eigen::contrib::GpuTensor<float, 2>(gpu);                      // expect: CPU cannot read or write a GpuTensor
}
