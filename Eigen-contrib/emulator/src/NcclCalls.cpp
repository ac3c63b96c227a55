// Communicators, groups and the all-gather.
#include <algorithm>
#include <iterator>
#include <utility>

#include "Clique.h"

using namespace Eigen::internal::emulator;

struct ncclComm {
  std::shared_ptr<Clique> clique;
  int rank;
  bool blocking;

  Clique::Rank& place() const { return clique->ranks[rank]; }
};

namespace {

struct Group {
  int depth = 0;
  std::vector<std::pair<ncclComm, GatherCall>> calls;
};

Group& thisGroup() {
  thread_local Group group;
  return group;
}

// It counts and fails as a runtime call does, but NCCL leaves nothing in the last-error slot.
ncclResult_t ncclCall(const char* name, const std::function<ncclResult_t(Runtime&)>& body) {
  const cudaError_t last_error = thisThread().last_error;
  ncclResult_t result = ncclUnhandledCudaError;
  runtimeCall(name, [&](Runtime& runtime) {
    result = body(runtime);
    return cudaSuccess;
  });
  thisThread().last_error = last_error;
  return result;
}

template <typename T, typename Ask>
ncclResult_t query(const char* name, ncclComm_t comm, T* answer, const Ask& ask) {
  return ncclCall(name, [&](Runtime& runtime) {
    if (comm == nullptr || answer == nullptr) return ncclInvalidArgument;
    *answer = ask(runtime);
    return ncclSuccess;
  });
}

ncclResult_t join(ncclComm_t* comm, const std::shared_ptr<Clique>& clique, int rank, int device, bool blocking) {
  const auto shares_gpu = [&](const Clique::Rank& other) { return other.device == device; };
  if (clique->ranks[rank].device >= 0 || std::any_of(clique->ranks.begin(), clique->ranks.end(), shares_gpu)) {
    return ncclInvalidUsage;
  }
  clique->ranks[rank].device = device;
  *comm = new ncclComm{clique, rank, blocking};
  return ncclSuccess;
}

// The calls of a communicator that does not block reach their streams only once its state is asked for.
ncclResult_t issue(Runtime& runtime) {
  const auto calls = std::exchange(thisGroup().calls, {});
  for (const auto& [comm, call] : calls) comm.place().waiting.push_back(call);
  ncclResult_t result = ncclSuccess;
  for (const auto& [comm, call] : calls) {
    if (comm.blocking) comm.clique->await(runtime, comm.rank);
    if (result == ncclSuccess) result = comm.blocking ? comm.clique->error : ncclInProgress;
  }
  return result;
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  constexpr const char* kWords[] = {
      "success",          "a runtime call failed", "a system call failed", "internal error",
      "invalid argument", "invalid usage",         "another rank is gone", "in progress"};
  return static_cast<std::size_t>(result) < std::size(kWords) ? kWords[result] : "unknown result";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return ncclCall(__func__, [&](Runtime&) {
    static ncclUniqueId last{0};
    if (id == nullptr) return ncclInvalidArgument;
    id->number = ++last.number;
    return ncclSuccess;
  });
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
  return ncclCommInitRankConfig(comm, ranks, id, rank, nullptr);
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank, ncclConfig_t* config) {
  return ncclCall(__func__, [&](Runtime&) {
    static std::map<unsigned long long, std::weak_ptr<Clique>> cliques;
    if (comm == nullptr || rank < 0 || rank >= ranks) return ncclInvalidArgument;
    std::shared_ptr<Clique> clique = cliques[id.number].lock();
    if (!clique) cliques[id.number] = clique = std::make_shared<Clique>(ranks);
    if (static_cast<int>(clique->ranks.size()) != ranks) return ncclInvalidUsage;
    return join(comm, clique, rank, thisThread().device, config == nullptr || config->blocking != 0);
  });
}

ncclResult_t ncclCommInitAll(ncclComm_t* comms, int ranks, const int* devices) {
  return ncclCall(__func__, [&](Runtime& runtime) {
    if (comms == nullptr || ranks < 1) return ncclInvalidArgument;
    const auto clique = std::make_shared<Clique>(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      const int device = devices != nullptr ? devices[rank] : rank;
      const auto result =
          runtime.hasDevice(device) ? join(&comms[rank], clique, rank, device, true) : ncclInvalidArgument;
      if (result == ncclSuccess) continue;
      while (rank > 0) delete std::exchange(comms[--rank], nullptr);
      return result;
    }
    return ncclSuccess;
  });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  return ncclCall(__func__, [&](Runtime&) {
    delete comm;
    return ncclSuccess;
  });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  return ncclCall(__func__, [&](Runtime&) {
    if (comm != nullptr) comm->clique->fail(ncclRemoteError);
    delete comm;
    return ncclSuccess;
  });
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* ranks) {
  return query(__func__, comm, ranks, [&](Runtime&) { return static_cast<int>(comm->clique->ranks.size()); });
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) {
  return query(__func__, comm, rank, [&](Runtime&) { return comm->rank; });
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int* device) {
  return query(__func__, comm, device, [&](Runtime&) { return comm->place().device; });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  return query(__func__, comm, state, [&](Runtime& runtime) {
    if (comm->clique->error != ncclSuccess || comm->place().waiting.empty()) return comm->clique->error;
    comm->clique->match(runtime);
    return ncclInProgress;
  });
}

ncclResult_t ncclGroupStart() {
  ++thisGroup().depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (thisGroup().depth == 0) return ncclInvalidUsage;
  if (--thisGroup().depth > 0) return ncclSuccess;
  const ncclResult_t result = ncclCall(__func__, issue);
  thisGroup().calls.clear();  // those of a group that has failed
  return result;
}

ncclResult_t ncclAllGather(const void* from, void* to, std::size_t count, ncclDataType_t /*type*/, ncclComm_t comm,
                           cudaStream_t stream) {
  return ncclCall(__func__, [&](Runtime& runtime) {
    if (comm == nullptr) return ncclInvalidArgument;
    if (comm->clique->error != ncclSuccess) return comm->clique->error;
    thisGroup().calls.emplace_back(*comm, GatherCall{from, to, count, stream});
    return thisGroup().depth > 0 ? ncclSuccess : issue(runtime);
  });
}
