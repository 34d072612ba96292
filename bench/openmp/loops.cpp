#include "loops.hpp"

bench::peer_group bench::loop_peers(const host_inputs& host) {
  using namespace loops;
  peer_group group{"cpu"};
  for (const auto table : {array_loops, algorithm_loops, sort_loops, program_loops}) {
    for (const entry& row : table()) {
      group.peers.push_back({row.workload, row.name, [&host, row] { return row.prepare(host); }});
    }
  }
  return group;
}
