// The names that the programs in this folder share. test/examples/ProgramsTest.cu runs each at a small size.
#pragma once

#include <contrib/Eigen/Tensor>

namespace programs {

using namespace Eigen::contrib;
using Eigen::GpuDevice;
using Eigen::Index;

template <int Rank, typename T = float>
using Tensor = GpuTensor<T, Rank, Eigen::RowMajor>;
template <std::size_t Rank>
using List = Eigen::array<Index, Rank>;

}  // namespace programs
