#include <test/support/GpuTest.h>

#include <sstream>

namespace test {
namespace {

using Eigen::contrib::GpuTensor;
using testing::ElementsAre;
using GpuTensors = GpuTest;
using GpuMatrix = GpuTensor<float, 2, Eigen::RowMajor>;
using GpuVector = GpuTensor<float, 1, Eigen::RowMajor>;

template <typename Owner>
auto elementsOf(const Owner& tensor) {
  const auto host = tensor.toHost();
  return std::vector<typename Owner::Scalar>(host.data(), host.data() + host.size());
}

template <typename Owner>
std::vector<Index> extentsOf(const Owner& tensor) {
  std::vector<Index> extents(tensor.rank());
  for (Index axis = 0; axis < tensor.rank(); ++axis) extents[axis] = tensor.dimension(axis);
  return extents;
}

GpuMatrix oneToSix(const Eigen::GpuDevice& gpu) {
  GpuMatrix x(gpu, 2, 3);
  x.setValues({{1, 2, 3}, {4, 5, 6}});
  return x;
}

__global__ void copyCorner(GpuMatrix::ConstView from, GpuMatrix::View to) { to(0, 0) = from(1, 2); }

TEST_F(GpuTensors, CopyToAndFromTheHost) {
  Eigen::Tensor<int, 2> host(2, 2);
  host.setValues({{1, 2}, {3, 4}});
  const GpuTensor<int, 2> x(gpu, host);
  host.setZero();
  EXPECT_THAT(elementsOf(x), ElementsAre(1, 3, 2, 4));
  EXPECT_EQ(x.toHost()(0, 1), 2);
}

template <typename Printable>
std::string printed(const Printable& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

TEST_F(GpuTensors, PrintAsOnTheHost) {
  Eigen::Tensor<int, 2> host(2, 2);
  host.setValues({{1, 2}, {3, 4}});
  const GpuTensor<int, 2> x(gpu, host);
  EXPECT_EQ(printed(x), "1 2\n3 4");
  EXPECT_THAT(printed(GpuTensor<int, 1>(gpu, x.sum(list(1)))), testing::AnyOf("3\n7", "3 7"));  // Eigen 3.4, or 5
  EXPECT_EQ(printed(GpuTensor<int, 0>(gpu, x.sum())), "10");
}

TEST_F(GpuTensors, TakeTheShapeOfAnExpression) {
  const GpuMatrix x = oneToSix(gpu);
  GpuVector sums(gpu);
  EXPECT_EQ(sums.size(), 0);
  EXPECT_THAT(elementsOf(sums), ElementsAre());
  sums = x.sum(list(1));
  EXPECT_THAT(elementsOf(sums), ElementsAre(6, 15));
  sums = x.sum(list(0));
  EXPECT_THAT(elementsOf(sums), ElementsAre(5, 7, 9));
  EXPECT_EQ((GpuTensor<float, 0, Eigen::RowMajor>(gpu, x.sum()).toHost()()), 21);
}

TEST_F(GpuTensors, MayAppearInWhatIsAssignedToThem) {
  GpuMatrix x = oneToSix(gpu);
  const float* memory = x.data();
  x = x.shuffle(list(1, 0));
  EXPECT_THAT(extentsOf(x), ElementsAre(3, 2));
  EXPECT_THAT(elementsOf(x), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_EQ(x.data(), memory);
  x = x.slice(list(1, 0), list(2, 2));
  EXPECT_THAT(elementsOf(x), ElementsAre(2, 5, 3, 6));
}

TEST_F(GpuTensors, WorkWhereAMapDoes) {
  const GpuMatrix x = oneToSix(gpu);
  GpuMatrix y(gpu, x.dimensions());
  y.device(gpu) = x + x;
  y.chip(1, 0).device(gpu) = x.chip(0, 0);
  LAUNCH_GPU_KERNEL(copyCorner, 1, 1, 0, gpu, x, y);
  EXPECT_THAT(elementsOf(y), ElementsAre(6, 4, 6, 1, 2, 3));

  const Eigen::TensorEvaluator<const GpuMatrix, Eigen::GpuDevice> evaluator(x, gpu);
  EXPECT_EQ(evaluator.data(), x.data());
  EXPECT_EQ(evaluator.dimensions()[1], 3);
}

TEST_F(GpuTensors, SetAndUpdateOnTheirOwnDevice) {
  const GpuMatrix x = oneToSix(gpu);
  GpuMatrix y(gpu, 2, 3);
  y.setConstant(10) += x;
  y *= x;
  y -= x;
  y /= x;
  EXPECT_THAT(elementsOf(y), ElementsAre(10, 11, 12, 13, 14, 15));
  EXPECT_THAT(elementsOf(y.setRandom()), testing::Each(testing::AllOf(testing::Ge(-1), testing::Le(1))));
  EXPECT_THAT(elementsOf(y.setZero()), testing::Each(0));
  EXPECT_THAT(elementsOf(y.setValues({{7}, {8, 9}})), ElementsAre(7, 0, 0, 8, 9, 0));
}

TEST_F(GpuTensors, MoveTheirMemoryAndCopyTheirElements) {
  GpuMatrix x = oneToSix(gpu);
  const float* memory = x.data();
  GpuMatrix copy(gpu, 1, 1);
  copy = x;
  GpuMatrix moved(gpu, 1, 1);
  moved = std::move(x);
  EXPECT_EQ(moved.data(), memory);
  EXPECT_EQ(x.size(), 0);  // NOLINT(bugprone-use-after-move)
  moved.setZero();
  EXPECT_THAT(elementsOf(copy), ElementsAre(1, 2, 3, 4, 5, 6));
  copy.resize(6, 1);
  EXPECT_EQ(copy.toHost()(4, 0), 5);
}

TEST_F(GpuTensors, StayAsTheyWereAfterARefusal) {
  GpuMatrix x = oneToSix(gpu);
  const GpuMatrix other(gpu, 3, 3);
  x = x + other;
  EXPECT_THAT(takeReport().what(), HasSubstr("(2, 3) and (3, 3)"));
  x.device(gpu) = other + other;
  EXPECT_THAT(takeReport().what(), HasSubstr("(2, 3) and (3, 3)"));
  x = GpuMatrix::View(nullptr, 4, 4);
  EXPECT_THAT(takeReport().what(), HasSubstr("is null"));
  x.setValues({{1}, {1, 2, 3, 4}});
  EXPECT_THAT(takeReport().what(), HasSubstr("4 entries for axis 1 of a GpuTensor of shape (2, 3)"));
  x.resize(2, -3);
  EXPECT_THAT(takeReport().what(), HasSubstr("a GpuTensor has the shape (2, -3)"));
  x.resize(Index{1} << 25, Index{1} << 25);
  EXPECT_EQ(takeReport().code(), gpuErrorMemoryAllocation);
  EXPECT_THAT(extentsOf(x), ElementsAre(2, 3));
  EXPECT_THAT(elementsOf(x), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(GpuTensors, ReportAssertionsWhenTheyAreRead) {
  GpuVector x(gpu, 2);
  x.setValues({1, std::numeric_limits<float>::infinity()});
  const GpuVector y(gpu, Eigen::contrib::checkFinite(x));
  EXPECT_EQ(y.toHost()(0), 1);
  EXPECT_EQ(takeReport().kind(), GpuErrorKind::Assertion);
}

}  // namespace
}  // namespace test
