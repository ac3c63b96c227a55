// The file that `./run compile-time` compiles. It is written for stock Eigen, and takes our back end through compat/.
#define EIGEN_USE_GPU
#include <unsupported/Eigen/CXX11/Tensor>

template <int Rank, typename T = float>
using Map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;
template <std::size_t Rank>
using List = Eigen::array<Eigen::Index, Rank>;

void assignNine(const Eigen::GpuDevice& gpu, const Map<2>& a, const Map<2>& b, const Map<4>& images, Map<2> y, Map<1> v,
                Map<1, Eigen::Index> places, Map<0> total) {
  const List<1> last{1};
  y.device(gpu) = a * b + a;
  total.device(gpu) = a.sum();
  v.device(gpu) = a.maximum(last);
  v.device(gpu) = images.mean(List<3>{0, 2, 3});
  places.device(gpu) = a.argmax(1);
  y.device(gpu) = a.shuffle(List<2>{1, 0});
  y.device(gpu) = a.cumsum(1);
  y.device(gpu) = a.contract(b, Eigen::array<Eigen::IndexPair<Eigen::Index>, 1>{{{1, 0}}});

  const List<2> column{a.dimension(0), 1}, across{1, a.dimension(1)};
  const auto powers = (a - a.maximum(last).reshape(column).broadcast(across)).exp();
  y.device(gpu) = powers / powers.sum(last).reshape(column).broadcast(across);
}
