// Spreads the rows of a table unequally over all the GPUs at hand, and finds each column's mean and largest entry.
#include <contrib/Eigen/Nccl>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <thread>
#include <vector>

using Eigen::contrib::GpuTensor;

namespace {

void require(ncclResult_t result) {
  if (result == ncclSuccess) return;
  std::cerr << "NCCL failed: " << ncclGetErrorString(result) << "\n";
  std::exit(EXIT_FAILURE);
}

// Reached only if the error handler returns. The default one has ended the process by then.
void giveUp(ncclComm_t comm) {
  ncclCommAbort(comm);
  std::_Exit(EXIT_FAILURE);
}

int rowsBefore(int ordinal) { return ordinal * (ordinal + 7) / 2; }

// GPU k holds k + 4 rows. Row i of the whole table is (i, -i).
struct Worker {
  explicit Worker(int ordinal) : stream(ordinal), rows(gpu) {
    Eigen::Tensor<float, 2> host(ordinal + 4, 2);
    for (int i = 0; i < host.dimension(0); ++i) {
      const int row = rowsBefore(ordinal) + i;
      host(i, 0) = static_cast<float>(row);
      host(i, 1) = static_cast<float>(-row);
    }
    rows = host;
  }

  Eigen::contrib::GpuStream stream;
  Eigen::GpuDevice gpu{&stream};
  GpuTensor<float, 2> rows;
};

// What each thread does, or each process, where every GPU has its own.
void describe(const Eigen::GpuDevice& gpu, ncclComm_t comm, const GpuTensor<float, 2>& rows, bool prints) {
  const Eigen::contrib::Shard table(gpu, comm, rows, 0);  // the ranks' rows follow each other along axis 0
  const GpuTensor<float, 1> means(gpu, table.mean(Eigen::array<int, 1>{0}));
  const GpuTensor<Eigen::Index, 1> best(gpu, table.argmax(0));
  if (!Eigen::contrib::synchronize(gpu, comm)) giveUp(comm);
  if (prints) std::cout << "mean " << means.toHost()(0) << ", largest in row " << best.toHost()(0) << "\n";
}

// One thread for all GPUs.
float sumOfSquares(const std::vector<std::unique_ptr<Worker>>& workers, const std::vector<ncclComm_t>& comms) {
  std::vector<Eigen::contrib::AllReduced<float, 0>> sums(workers.size());
  require(ncclGroupStart());
  for (std::size_t k = 0; k < workers.size(); ++k) {
    sums[k] = Eigen::contrib::Shard(workers[k]->gpu, comms[k], workers[k]->rows.square(), 0).sum();
  }
  require(ncclGroupEnd());
  const GpuTensor<float, 0> total(workers[0]->gpu, sums[0]);  // only now
  return total.toHost()();
}

}  // namespace

int main() {
  setenv("NCCL_P2P_DIRECT_DISABLE", "1", 0);  // see the manual
  int gpus = 0;
  EIGEN_GPU_RUNTIME_CHECK(gpuGetDeviceCount(&gpus));
  std::vector<ncclComm_t> comms(gpus);
  require(ncclCommInitAll(comms.data(), gpus, nullptr));
  std::vector<std::unique_ptr<Worker>> workers(gpus);
  for (int ordinal = 0; ordinal < gpus; ++ordinal) workers[ordinal] = std::make_unique<Worker>(ordinal);

  std::vector<std::thread> threads(gpus);
  for (int ordinal = 0; ordinal < gpus; ++ordinal) {
    threads[ordinal] = std::thread(
        [&, ordinal] { describe(workers[ordinal]->gpu, comms[ordinal], workers[ordinal]->rows, ordinal == 0); });
  }
  for (std::thread& thread : threads) thread.join();

  const float squares = sumOfSquares(workers, comms);
  workers.clear();
  for (ncclComm_t comm : comms) require(ncclCommDestroy(comm));

  const int rows = rowsBefore(gpus);
  const int expected = (rows - 1) * rows * (2 * rows - 1) / 3;
  const bool right = squares == static_cast<float>(expected);
  std::cout << rows << " rows on " << gpus << " GPUs; sum of squares " << squares << (right ? ", right" : ", wrong")
            << "\n";
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
