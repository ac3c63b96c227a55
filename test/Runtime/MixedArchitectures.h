// Work whose launches depend on the architecture that a kernel was built for. Two files instantiate the same kernels.
#pragma once

#include <test/support/Tensors.h>

namespace test {

// Each file has its own copy of this function, as it would of any code of the user's.
static void expectRightResults(const Eigen::GpuDevice& gpu) {
  const auto columns = filled<float, Eigen::ColMajor>(list(40000, 32), 1.f);
  EXPECT_TRUE(matchesCpu(
      gpu, 0, [](auto x) { return x.sum(list(0)); }, columns));
  EXPECT_TRUE(matchesCpu(
      gpu, 0, [](auto x) { return x.sum(); }, filled(list(40000), 1.f)));

  for (const Index length : {40000, 160000}) {
    const OnGpu rows(gpu, filled(list(4, length), 1.f));
    const auto shares =
        evaluate(gpu, Eigen::contrib::softmax(rows.map(), 1) * static_cast<float>(length), list(4, length));
    EXPECT_TRUE(same(shares, filled(list(4, length), 1.f), 1e-5));
  }
}

void expectRightResultsInOlderFile(const Eigen::GpuDevice& gpu);

}  // namespace test
