// Chooses the inputs. This runs in the build that traces, which can tell where the original is
// undefined. Budgets count loads and stores, so the choice is the same on every run.
#include "runtime.h"

#include <string.h>

enum { MostBases = 3, WorkOfInput = 1500000, WorkOfStage = 12000000 };

static long stageLimit;
/// Knobs that do not change how much the nest does, such as strides.
static bool isPassive[MostKnobs];

static void startStage(void) { stageLimit = totalWork + WorkOfStage; }

static Ending tryInput(Input *input, long mostWork) {
  const Ending ending = compare(input, mostWork);
  if (ending == Finished)
    printInput("case", input);
  return ending;
}

/// With the next kind of data, or with tame data if the original is undefined for that.
static Ending tryWithAnyData(Input input) {
  static const long flavours[] = {Mixed, Special, Mixed, Zeros, Special, Positive, Mixed};
  static long count;
  if (totalWork > stageLimit)
    return TooLong;
  input.seed = ++count;
  input.flavour = flavours[count % 7];
  const Ending ending = tryInput(&input, WorkOfInput);
  if (ending == Finished || ending == TooLong || input.flavour == Positive)
    return ending;
  input.flavour = Positive;
  return tryInput(&input, WorkOfInput);
}

/// Raises a knob if the fast path can still be taken then.
static bool grow(Input *input, long knob, long value) {
  Input larger = *input;
  if (input->values[knob] == VARIED || input->values[knob] >= value ||
      !turnKnob(&larger, knob, value))
    return false;
  *input = larger;
  return true;
}

static bool startsWell(Input input) {
  const Ending ending = runOriginal(&input, 20000);
  return ending == Finished || ending == TooLong;
}

static void findSizes(const Input *base, bool *isSize) {
  for (long knob = 0; knob < layout.knobCount; ++knob) {
    Input input = *base;
    isSize[knob] = base->values[knob] != VARIED && grow(&input, knob, base->values[knob] + 4) &&
                   startsWell(input);
  }
}

/// Leaves out those that make the nest do less, as a margin or a lower bound does.
static void keepOnlyExtents(const Input *base, bool *isSize) {
  Input middle = *base;
  for (long knob = 0; knob < layout.knobCount; ++knob)
    if (isSize[knob] && !layout.knobs[knob].isWindow)
      grow(&middle, knob, 5);
  if (runOriginal(&middle, WorkOfInput) != Finished)
    return;
  const long work = trial.work;
  for (long knob = 0; knob < layout.knobCount; ++knob) {
    Input input = middle;
    input.values[knob] = base->values[knob];
    if (input.values[knob] < middle.values[knob] && runOriginal(&input, WorkOfInput) == Finished) {
      isSize[knob] &= trial.work <= work;
      isPassive[knob] = trial.work == work;
    }
  }
}

/// Large inputs are not traced, so no vector can be fitted to them. Those whose length the nest
/// ignores get the most.
static void lengthenVectors(Input *base) {
  Input larger = *base;
  for (long area = 0; area < layout.areaCount; ++area) {
    const long knob = layout.areas[area].lengthKnob;
    if (knob < 0 || runOriginal(&larger, WorkOfInput) != Finished)
      continue;
    const long work = trial.work;
    larger.values[knob] = layout.knobs[knob].most;
    if (passesGuard(&larger) && runOriginal(&larger, 2 * work) == Finished && trial.work == work)
      *base = larger;
    larger = *base;
  }
}

/// Each size is up to `spread` above its least.
static Input randomSizes(const Input *base, const bool *isSize, long spread) {
  Input input = *base;
  for (long knob = 0; knob < layout.knobCount; ++knob)
    if (isSize[knob])
      grow(&input, knob, base->values[knob] + randomBelow(spread + 1));
  return input;
}

static void tryRandomSizes(const Input *base, const bool *isSize, int count) {
  startStage();
  for (long spread = 2; count > 0 && totalWork < stageLimit; --count) {
    const Ending ending = tryWithAnyData(randomSizes(base, isSize, spread));
    const bool isHeavy = ending != Finished || trial.work > WorkOfInput / 5;
    spread = isHeavy ? spread / 2 + 1 : spread + spread / 2 + 1;
    spread = spread > 100 ? 100 : spread;
  }
}

/// Nothing, one, and both sides of the guard's threshold.
static void tryEdges(const Input *base) {
  startStage();
  for (long knob = 0; knob < layout.knobCount; ++knob) {
    const long least = base->values[knob] == VARIED ? 0 : base->values[knob];
    const long values[] = {0, 1, -1, least - 1, least + 1};
    for (int index = 0; index < (least > 2 ? 5 : 3); ++index) {
      Input input = *base;
      if (values[index] < layout.knobs[knob].least || values[index] > layout.knobs[knob].most)
        continue;
      input.values[knob] = values[index];
      tryWithAnyData(input);
    }
  }
}

/// A tile less one, a whole tile, and one more.
static void tryTiles(const Input *base, const bool *isSize) {
  startStage();
  stageLimit += WorkOfStage;
  const long beside[] = {1, 0, -1};
  for (int side = 0; side < 3; ++side)
    for (long tile = 0; tile < layout.tileCount; ++tile)
      for (long knob = 0; knob < layout.knobCount && totalWork < stageLimit; ++knob) {
        Input input = randomSizes(base, isSize, side == 0 ? 2 : 0);
        if (isSize[knob] && grow(&input, knob, layout.tiles[tile] + beside[side]))
          tryWithAnyData(input);
      }
}

static void tryOverlap(const Input *base, long moved, long onto, long shift) {
  Input input = *base;
  input.moved = moved;
  input.onto = onto;
  input.shift = shift;
  tryWithAnyData(input);
}

static void tryOverlaps(const Input *base) {
  startStage();
  Input input = *base;
  if (runOriginal(&input, WorkOfInput) != Finished)
    return;
  const Trial apart = trial;
  for (long moved = 0; moved < layout.areaCount; ++moved) {
    const Area *area = &layout.areas[moved];
    if (!area->mayMove || apart.highest[moved] == LONG_MIN)
      continue;
    if (!area->isVariable)
      tryOverlap(&input, moved, -1, 0);
    if (area->rows > 1)
      tryOverlap(&input, moved, moved, 0);
    for (long onto = 0; onto < layout.areaCount; ++onto) {
      const Area *other = &layout.areas[onto];
      if (onto == moved || area->kinship == 0 || other->kinship != area->kinship ||
          (other->mayMove && other->isArray == area->isArray && onto > moved) ||
          apart.highest[onto] == LONG_MIN)
        continue;
      // The last two make only the ends meet.
      const long shifts[] = {0, 1, -1, apart.highest[onto] - apart.lowest[moved],
                             apart.lowest[onto] - apart.highest[moved]};
      for (int index = 0; index < (area->isArray && other->isArray ? 5 : 1); ++index)
        tryOverlap(&input, moved, onto, shifts[index]);
    }
  }
}

static bool growAll(Input *input, const bool *isChosen, long size) {
  bool hasGrown = false;
  for (long knob = 0; knob < layout.knobCount; ++knob) {
    Input larger = *input;
    if (isChosen[knob] && grow(&larger, knob, size < layout.sizeLimit ? size : layout.sizeLimit) &&
        startsWell(larger)) {
      *input = larger;
      hasGrown = true;
    }
  }
  return hasGrown;
}

/// The user's sizes, with the others growing by half from one input to the next.
static void printLadder(Input input, const bool *isSize) {
  long largestGiven = 0;
  for (long knob = 0; knob < layout.knobCount; ++knob) {
    const Knob *own = &layout.knobs[knob];
    if (own->isWindow && isSize[knob])
      grow(&input, knob, 3);
    if (own->isGiven && own->given > largestGiven)
      largestGiven = own->given;
  }
  const bool isFast = pinGivenKnobs(&input);
  if (isFast)
    growAll(&input, isPassive, largestGiven);
  printInput("size", &input);
  startStage();
  for (long size = 4, next = 6; isFast && size <= 1 << 24 && totalWork < stageLimit;) {
    // Powers of two are hard on caches, and would not be typical.
    if (growAll(&input, isSize, size + size / 32))
      printInput("size", &input);
    const long twice = 2 * size;
    size = next;
    next = twice;
  }
}

static bool isAmong(const Input *input, const Input *others, int count) {
  while (count-- > 0)
    if (memcmp(input->values, others[count].values, sizeof input->values) == 0)
      return true;
  return false;
}

void search(void) {
  static Input bases[MostBases];
  static bool isSize[MostBases][MostKnobs];
  int baseCount = 0;
  bool passedGuard = false;
  Input heavy = {.seed = 0};
  // A block may have several versions, so look for more than one way in.
  startStage();
  for (int tries = 0; tries < (baseCount == 0 ? 40 : 8) && baseCount < MostBases; ++tries) {
    Input base;
    if ((tries >= 2 && totalWork > stageLimit) || !findBase(&base))
      break;
    passedGuard = true;
    const long fastBefore = tally.fast;
    // A conditional store may need other data, or more of it.
    for (base.flavour = Positive; base.flavour < Flavours && tally.fast == fastBefore;) {
      base.seed = 1 + tries;
      const long flavour = base.flavour;
      const bool isHeavy = tryInput(&base, 4L * WorkOfInput) == TooLong;
      if (isHeavy)
        heavy = base;
      base.flavour = isHeavy ? Flavours : flavour + 1;
    }
    base.seed = 1;
    base.flavour = heavy.flavour = Positive;
    if (tally.fast > fastBefore && !isAmong(&base, bases, baseCount))
      bases[baseCount++] = base;
  }
  for (int index = 0; index < baseCount; ++index) {
    findSizes(&bases[index], isSize[index]);
    tryRandomSizes(&bases[index], isSize[index], index == 0 ? 28 : 7);
  }
  if (baseCount > 0) {
    tryEdges(&bases[0]);
    tryOverlaps(&bases[0]);
    tryTiles(&bases[0], isSize[0]);
    keepOnlyExtents(&bases[0], isSize[0]);
    lengthenVectors(&bases[0]);
    printLadder(bases[0], isSize[0]);
  } else if (heavy.seed != 0) {
    printLadder(heavy, isSize[0]);
  } else {
    giveUp(passedGuard ? "no input was found that takes the fast path, and for which the original "
                         "is defined and stores something"
                       : "no input was found that takes the fast path");
  }
}
