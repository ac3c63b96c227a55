#include "ReduceDifferential.h"

namespace test {

TEST_F(ReduceLikeCpu, Half) { compareAllReductions<Eigen::half>(gpu); }
TEST_F(ReduceLikeCpu, Bfloat16) { compareAllReductions<Eigen::bfloat16>(gpu); }
TEST_F(ReduceLikeCpu, Float) { compareAllReductions<float>(gpu); }
TEST_F(ReduceLikeCpu, Double) { compareAllReductions<double>(gpu); }

}  // namespace test
