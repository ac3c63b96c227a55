#include "ReduceDifferential.h"

namespace test {

TEST_F(ReduceLikeCpu, ComplexFloat) { compareAllReductions<std::complex<float>>(gpu); }
TEST_F(ReduceLikeCpu, ComplexDouble) { compareAllReductions<std::complex<double>>(gpu); }

TEST_F(ReduceLikeCpu, Bool) {
  compareReduction<bool, Eigen::RowMajor>(gpu, "any", AnyOf());
  compareReduction<bool, Eigen::ColMajor>(gpu, "all", AllOf(), Inputs::ForProduct);
  compareReduction<bool, Eigen::RowMajor>(gpu, "sum", SumOf());
  compareReduction<bool, Eigen::ColMajor>(gpu, "prod", ProductOf(), Inputs::ForProduct);
  compareReduction<bool, Eigen::RowMajor>(gpu, "maximum", MaximumOf());
  compareReduction<bool, Eigen::ColMajor>(gpu, "argmax", ArgMaxOf());
}

TEST_F(ReduceLikeCpu, AllOfNumbers) { compareReduction<float, Eigen::ColMajor>(gpu, "all", AllOf()); }

}  // namespace test
