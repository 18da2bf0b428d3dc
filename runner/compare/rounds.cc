#include "runner/compare/rounds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <random>

#include "runner/error.h"
#include "runner/loading.h"
#include "runner/timing/machine.h"
#include "runner/timing/series.h"
#include "runner/timing/statistics.h"

namespace weebill::runner {
namespace {

// Turns are far shorter than a neighbour's busy spell, which so hits both.
constexpr int kTurnsInRound = 4;
constexpr double kTurnMs = 5;
constexpr double kProfiledTurnMs = 2;

// A model, newly loaded for one round.
class Player {
 public:
  explicit Player(const Contender& contender)
      : executor_(NewExecutor(contender.job, ReloadModel(contender.flags))),
        discounts_waits_(contender.flags.threads == 1 &&
                         ThreadCpuClockIsFine()) {
    SetInputs(contender.job, 0, executor_);
    Check(executor_.Run(), contender.flags.model);
  }

  void TakeTurn(double milliseconds) {
    const Clock::time_point start = Clock::now();
    do {
      fastest_ms_ = std::min(fastest_ms_, TimeOneRun());
    } while (MillisecondsSince(start) < milliseconds);
  }

  // Adds the round's time, and then a profile.
  void Finish(Record& record) {
    record.round_ms.push_back(fastest_ms_);
    Check(executor_.StartProfiling());
    TakeTurn(kProfiledTurnMs);
    const Profile profile = ValueOf(executor_.StopProfiling());
    record.nodes.resize(profile.nodes.size());
    record.node_ms.resize(profile.nodes.size());
    for (size_t i = 0; i < profile.nodes.size(); ++i) {
      record.nodes[i] = profile.nodes[i].node;
      record.node_ms[i].push_back(Milliseconds(profile.nodes[i].time) /
                                  profile.runs);
    }
  }

 private:
  // A run on one thread never waits, so any time that it spends off its core
  // belongs to another process.
  double TimeOneRun() {
    if (!discounts_waits_) return TimeRun(executor_);
    const double cpu_start = ThreadCpuMilliseconds();
    const double wall = TimeRun(executor_);
    const double cpu = ThreadCpuMilliseconds() - cpu_start;
    // A virtual machine's accounts can be a little off, which is no wait.
    constexpr double kLeastWaitMs = 0.1;
    return cpu > 0 && wall - cpu > kLeastWaitMs ? cpu : wall;
  }

  Executor executor_;
  bool discounts_waits_;
  double fastest_ms_ = INFINITY;
};

void PlayRound(const Contenders& both, std::mt19937& coins, Rounds& rounds) {
  const auto toss = [&] { return coins() % 2; };
  const bool swapped = toss() == 1;
  std::array<Player, 2> players = {Player(swapped ? both.b : both.a),
                                   Player(swapped ? both.a : both.b)};
  for (int turn = 0; turn < kTurnsInRound; ++turn) {
    const size_t first = toss();
    players[first].TakeTurn(kTurnMs);
    players[1 - first].TakeTurn(kTurnMs);
  }
  players[0].Finish(swapped ? rounds.b : rounds.a);
  players[1].Finish(swapped ? rounds.a : rounds.b);
  // A clock may be too coarse for a model that does nothing.
  constexpr double kLeastMs = 1e-6;
  rounds.ratios.push_back(std::max(rounds.b.round_ms.back(), kLeastMs) /
                          std::max(rounds.a.round_ms.back(), kLeastMs));
}

}  // namespace

Rounds PlayRounds(const Contenders& both, const Flags& flags) {
  const CompareFlags& compare = flags.compare;
  const double most = compare.rounds.value_or(*std::rbegin(kLooks));
  const double max_ms = 1e3 * flags.max_seconds.value_or(0);
  std::mt19937 coins(std::random_device{}());
  Progress progress("comparing");
  const Clock::time_point start = Clock::now();
  Rounds rounds;
  while (true) {
    PlayRound(both, coins, rounds);
    const bool is_done = compare.rounds
                             ? rounds.ratios.size() == *compare.rounds
                             : IsSettled(rounds.ratios, compare.max_regression);
    if (is_done || (max_ms > 0 && MillisecondsSince(start) >= max_ms)) {
      return rounds;
    }
    progress.Show(rounds.ratios.size() / most);
  }
}

}  // namespace weebill::runner
