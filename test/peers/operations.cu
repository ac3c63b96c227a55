// The added operations behind a C interface, for test_operations.py. It is built for one ELEMENT type and one LAYOUT.
#include <contrib/Eigen/Tensor>
#include <string>
#include <vector>

struct PeerArray {
  const void* data;
  long shape[4];
};

// The operands, and the other arguments in their order.
struct PeerCall {
  const char* name;
  const char* subscripts;
  PeerArray operands[4];
  double numbers[7];
};

namespace peers {

namespace contrib = Eigen::contrib;
using Eigen::Index;
using Element = ELEMENT;

class Call {
 public:
  Call(const PeerCall& call, PeerArray& result) : call_(call), name_(call.name), result_(result) {}

  template <typename T>
  bool run() {
    if constexpr (!std::is_integral_v<T>) {
      if (ofReals<T>()) return true;
    }
    return ofOrder<T>() || ofProducts<T>();
  }

 private:
  template <typename T>
  bool ofOrder() {
    const auto order = whole(1) != 0 ? contrib::Descending : contrib::Ascending;
    if (name_ == "sort") return give(contrib::sort(operand<T, 3>(0), whole(0), order));
    if (name_ == "argsort") return give(contrib::argsort(operand<T, 3>(0), whole(0), order));
    if (name_ == "topK" || name_ == "bottomK") {
      const auto x = operand<T, 3>(0);
      auto shape = x.dimensions();
      shape[whole(1)] = whole(0);
      contrib::GpuTensor<T, 3, LAYOUT> values(gpu_, shape);
      contrib::GpuTensor<Index, 3, LAYOUT> positions(gpu_, shape);
      contrib::tie(values, positions).device(gpu_) =
          name_ == "topK" ? contrib::topK(x, whole(0), whole(1)) : contrib::bottomK(x, whole(0), whole(1));
      return whole(2) != 0 ? keep(positions) : keep(values);
    }
    if (name_ == "quantile") return give(contrib::quantile(operand<T, 3>(0), call_.numbers[0], whole(1)));
    if (name_ == "takeAlongAxis") return give(contrib::takeAlongAxis(operand<T, 3>(0), operand<Index, 3>(1), whole(0)));
    if (name_ == "scatter")
      return give(contrib::scatter(operand<T, 3>(0), operand<Index, 1>(1), operand<T, 3>(2), whole(0)));
    if (name_ == "scatterAdd")
      return give(contrib::scatterAdd(operand<T, 3>(0), operand<Index, 1>(1), operand<T, 3>(2), whole(0)));
    if (name_ == "bincount") return give(contrib::bincount(operand<Index, 3>(0), whole(0)));
    if (name_ == "histogram")
      return give(contrib::histogram(operand<T, 3>(0), whole(0), call_.numbers[1], call_.numbers[2]));
    if (name_ == "searchSorted")
      return give(
          contrib::searchSorted(operand<T, 1>(0), operand<T, 3>(1), whole(0) != 0 ? contrib::Right : contrib::Left));
    if (name_ == "compress") return keep(contrib::compress(gpu_, operand<T, 3>(0), operand<bool, 3>(1)));
    if (name_ == "nonzero") return keep(contrib::nonzero(gpu_, operand<T, 3>(0)));
    return name_ == "unique" && keep(contrib::unique(gpu_, operand<T, 3>(0)));
  }

  template <typename T>
  bool ofProducts() {
    if (name_ == "along") return give(operand<T, 3>(0) * contrib::along(operand<T, 2>(1), whole(0), whole(1)));
    if (name_ == "arange") return give(contrib::arange<T, LAYOUT>(whole(0)));
    if (name_ == "relu") return give(contrib::relu(operand<T, 3>(0)));
    if (name_ == "matmul") return give(contrib::matmul(operand<T, 4>(0), operand<T, 3>(1)));
    if (name_ == "einsum") return give(contrib::einsum<3>(call_.subscripts, operand<T, 4>(0), operand<T, 3>(1)));
    if (name_ == "einsumOfOne") return give(contrib::einsum<2>(call_.subscripts, operand<T, 4>(0)));
    return name_ == "conv2d" &&
           give(contrib::conv2d(operand<T, 4>(0), operand<T, 4>(1),
                                {{whole(0), whole(1)}, {whole(2), whole(3)}, {whole(4), whole(5)}, whole(6)}));
  }

  template <typename T>
  bool ofReals() {
    if constexpr (std::is_floating_point_v<T>) {
      if (name_ == "rfft") return give(contrib::rfft(operand<T, 3>(0), whole(0)));
      if (name_ == "irfft") return give(contrib::irfft(operand<std::complex<T>, 3>(0), whole(0), whole(1)));
    }
    if (name_ == "erfGelu") return give(contrib::erfGelu(operand<T, 3>(0)));
    if (name_ == "tanhGelu") return give(contrib::tanhGelu(operand<T, 3>(0)));
    if (name_ == "silu") return give(contrib::silu(operand<T, 3>(0)));
    return name_ == "attention" && give(contrib::attention(operand<T, 4>(0), operand<T, 4>(1), operand<T, 4>(2),
                                                           operand<T, 4>(3), {whole(0) != 0}));
  }

  Index whole(int n) const { return static_cast<Index>(call_.numbers[n]); }

  template <typename T, int Rank>
  contrib::GpuTensor<T, Rank, LAYOUT> operand(int n) const {
    Eigen::DSizes<Index, Rank> shape;
    std::copy_n(call_.operands[n].shape, Rank, &shape[0]);
    return {gpu_, Eigen::TensorMap<const Eigen::Tensor<T, Rank, LAYOUT>>(static_cast<const T*>(call_.operands[n].data),
                                                                         shape)};
  }

  template <typename Expr>
  bool give(const Expr& expr) {
    using Traits = Eigen::internal::traits<Expr>;
    return keep(contrib::GpuTensor<typename Traits::Scalar, Traits::NumDimensions, LAYOUT>(gpu_, expr));
  }

  // The result lasts until the next call.
  template <typename T, int Rank>
  bool keep(const contrib::GpuTensor<T, Rank, LAYOUT>& tensor) {
    static Eigen::Tensor<T, Rank, LAYOUT> host;
    host = tensor.toHost();
    result_ = {host.data(), {-1, -1, -1, -1}};
    for (int axis = 0; axis < Rank; ++axis) result_.shape[axis] = host.dimension(axis);
    return true;
  }

  const PeerCall& call_;
  std::string name_;
  PeerArray& result_;
  contrib::GpuStream stream_;
  Eigen::GpuDevice gpu_{&stream_};
};

}  // namespace peers

// Returns whether it knows the operation. A report ends the process.
extern "C" __attribute__((visibility("default"))) bool runOperation(const PeerCall* call, PeerArray* result) {
  return peers::Call(*call, *result).run<peers::Element>();
}
