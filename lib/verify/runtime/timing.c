#include "runtime.h"

static const double longEnough = 0.02;
static const long enoughBytes = 64L << 20;

/// The least time of some runs on the loaded input. Negative if it does not finish.
static double leastSeconds(int version, double patience) {
  double least = -1;
  double spent = 0;
  for (int runs = 0; runs == 0 || (spent < patience && runs < 1000); ++runs) {
    restore(false);
    if (runVersion(version, LONG_MAX, 60) != Finished)
      return -1;
    spent += trial.seconds + (double)(pageCount * pageBytes) * 1e-9;
    if (runs == 0 || trial.seconds < least)
      least = trial.seconds;
  }
  return least;
}

/// The first run makes the pages, so it does not count.
static double prepare(const Input *input, int version) {
  load(input);
  return leastSeconds(version, 0) < 0 ? -1 : leastSeconds(version, 0);
}

void timeBoth(FILE *inputs) {
  Input chosen = {.seed = 0};
  double original = -1;
  for (Input input;
       original < longEnough && pageCount * pageBytes < enoughBytes && readInput(inputs, &input);) {
    original = prepare(&input, RenestOriginal);
    if (original < 0)
      break;
    chosen = input;
  }
  if (chosen.seed == 0)
    giveUp("the original crashes or takes over a minute at the sizes to time");
  if (original < 0)
    original = prepare(&chosen, RenestOriginal);
  printInput("chosen", &chosen);
  for (Input other = chosen; ++other.flavour < Flavours;)
    printInput("other", &other);
  describeInput("sizes", &chosen, false);
  double block = leastSeconds(RenestBlock, 0);
  const bool fellBack = trial.fellBack;
  for (int round = 0; round < 3 && block >= 0 && (round == 0 || original < 0.2); ++round) {
    const double nextBlock = leastSeconds(RenestBlock, longEnough);
    const double nextOriginal = original < 1 ? leastSeconds(RenestOriginal, longEnough) : original;
    block = nextBlock < block ? nextBlock : block;
    original = nextOriginal < original ? nextOriginal : original;
  }
  if (block >= 0)
    printf("original %.9f\nblock %.9f\n%s\n", original, block, fellBack ? "slow" : "fast");
}

void timeBlock(FILE *inputs) {
  Input input;
  if (!readInput(inputs, &input))
    return;
  const double first = prepare(&input, RenestBlock);
  const double later =
      first < 0 || first > 3 * longEnough ? first : leastSeconds(RenestBlock, 3 * longEnough);
  if (later >= 0 && !trial.fellBack)
    printf("block %.9f\n", later < first ? later : first);
}
