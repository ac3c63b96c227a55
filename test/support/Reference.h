// The fixture for the examples of the reference, which quotes the parts between tags in brackets.
#pragma once

#include "Tensors.h"

namespace test {

namespace contrib = Eigen::contrib;

class Reference : public GpuTest {
 protected:
  template <int Rank, typename T = float>
  using Tensor = contrib::GpuTensor<T, Rank, Eigen::RowMajor>;

  Reference() {
    // [tensors]
    x.setValues({{3, 4}, {0, 12}});  // a GpuTensor of rank 2, as is y; a and b have rank 1, and `row` is {1}
    // [tensors]
  }

  template <int Rank, typename T>
  static void expect(const Tensor<Rank, T>& tensor, const std::vector<T>& values) {
    const auto host = tensor.toHost();
    ASSERT_EQ(static_cast<std::size_t>(host.size()), values.size());
    EXPECT_TRUE(sameElements(host.data(), values.data(), host.size(), 1e-3));
  }

  const Eigen::array<Index, 1> row{1};
  Tensor<2> x{gpu, 2, 2}, y{gpu, 2, 2};
  Tensor<1> a{gpu, 2}, b{gpu, 2};
};

}  // namespace test
