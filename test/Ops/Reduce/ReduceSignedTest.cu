#include "ReduceDifferential.h"

namespace test {

TEST_F(ReduceLikeCpu, Int8) { compareAllReductions<std::int8_t>(gpu); }
TEST_F(ReduceLikeCpu, Int16) { compareAllReductions<std::int16_t>(gpu); }
TEST_F(ReduceLikeCpu, Int32) { compareAllReductions<std::int32_t>(gpu); }
TEST_F(ReduceLikeCpu, Int64) { compareAllReductions<std::int64_t>(gpu); }

}  // namespace test
