#include "ReduceDifferential.h"

namespace test {

TEST_F(ReduceLikeCpu, Uint8) { compareAllReductions<std::uint8_t>(gpu); }
TEST_F(ReduceLikeCpu, Uint16) { compareAllReductions<std::uint16_t>(gpu); }
TEST_F(ReduceLikeCpu, Uint32) { compareAllReductions<std::uint32_t>(gpu); }
TEST_F(ReduceLikeCpu, Uint64) { compareAllReductions<std::uint64_t>(gpu); }

}  // namespace test
