// Finds sizes that take the fast path by asking the block's own guard, whatever that tests.
#include "runtime.h"

static bool isPinned[MostKnobs];

long randomBelow(long limit) {
  static uint64_t calls;
  return (long)(mixed(0, ++calls) % limit);
}

static long clamped(long knob, long value) {
  const Knob *own = &layout.knobs[knob];
  return value == VARIED      ? value
         : value < own->least ? own->least
         : value > own->most  ? own->most
                              : value;
}

/// Keeps the value if the guard passes with it.
static bool tryValue(Input *input, long knob, long value) {
  const long old = input->values[knob];
  input->values[knob] = clamped(knob, value);
  if (input->values[knob] == old || passesGuard(input))
    return true;
  input->values[knob] = old;
  return false;
}

/// Brings a knob as near to `goal` as the guard lets it.
static void lower(Input *input, long knob, long goal) {
  if (tryValue(input, knob, goal))
    return;
  for (long failing = goal < 2 ? 1 : goal; input->values[knob] > failing + 1;) {
    const long middle = (failing + input->values[knob]) / 2;
    if (!tryValue(input, knob, middle))
      failing = middle;
  }
}

/// For knobs that must stay equal.
static void lowerTogether(Input *input, long knob) {
  for (long step = input->values[knob] / 2; step > 0 && input->values[knob] - step >= 2;) {
    Input smaller = *input;
    for (long other = 0; other < layout.knobCount; ++other)
      if (input->values[other] == input->values[knob])
        smaller.values[other] = clamped(other, input->values[knob] - step);
    if (smaller.values[knob] < input->values[knob] && passesGuard(&smaller))
      *input = smaller;
    else
      step /= 2;
    while (step > 0 && input->values[knob] - step < 2)
      step /= 2;
  }
}

/// Unless the guard minds it, as it does a size that is passed by its address.
static bool leaveToChance(Input *input, long knob) {
  enum { AboveTameData = 100 };
  if (tryValue(input, knob, 0))
    tryValue(input, knob, VARIED);
  else if (input->values[knob] == VARIED)
    tryValue(input, knob, AboveTameData);
  return input->values[knob] == VARIED || input->values[knob] == 0;
}

static void shrink(Input *input) {
  for (int round = 0; round < 3; ++round)
    for (long knob = 0; knob < layout.knobCount; ++knob) {
      if (layout.knobs[knob].isData && leaveToChance(input, knob))
        continue;
      lower(input, knob, 2);
      if (round == 1 && input->values[knob] > 2)
        lowerTogether(input, knob);
    }
}

/// Most guards pass if all sizes are alike, but for a few that must be small or a product.
static long guess(long knob, long size, long oddsInEight) {
  if (randomBelow(layout.knobs[knob].isData ? 16 : 8) >= oddsInEight)
    return layout.knobs[knob].isData ? VARIED : size;
  if (layout.knobs[knob].isData)
    return randomBelow(2) == 0 ? size : randomBelow(2);
  switch (randomBelow(8)) {
  case 0:
    return size * size;
  case 1:
    return size * (2 + randomBelow(7));
  case 2:
    return size + randomBelow(17) - 8;
  case 3:
    return layout.tileCount > 0 ? layout.tiles[randomBelow(layout.tileCount)] : 1;
  case 4:
    return 1;
  default:
    return randomBelow(5);
  }
}

bool findBase(Input *base) {
  static const long sizes[] = {28, 28, 28, 28, 40, 72, 140, 600};
  const long limit = totalWork + 20000000;
  for (long tries = 0; totalWork < limit && (tries == 0 || layout.knobCount > 0); ++tries) {
    *base = (Input){.seed = 1, .flavour = Positive, .moved = -1};
    const long size = sizes[randomBelow(tries < 100 ? 1 : 8)];
    const long oddsInEight = 1 + randomBelow(6);
    for (long knob = 0; knob < layout.knobCount; ++knob)
      base->values[knob] = clamped(knob, guess(knob, size, oddsInEight));
    if (passesGuard(base)) {
      shrink(base);
      return true;
    }
  }
  return false;
}

static long anyValue(const Input *input) {
  const long value = input->values[randomBelow(layout.knobCount)];
  return value < 1 || value > INT_MAX ? 1 : value;
}

/// Raises some knobs to what a stride or a length would need beside a size of `value`.
static void raiseSome(Input *input, long value, long growth) {
  const long oddsInEight = 1 + randomBelow(8);
  const long usual = randomBelow(6);
  for (long knob = 0; knob < layout.knobCount; ++knob) {
    const long old = input->values[knob];
    if (isPinned[knob] || old < 2 || randomBelow(8) >= oddsInEight)
      continue;
    const long choices[] = {value,
                            old + growth,
                            value + 32,
                            anyValue(input),
                            value * anyValue(input),
                            anyValue(input) * anyValue(input)};
    const long raised = choices[randomBelow(3) == 0 ? randomBelow(6) : usual];
    if (raised > old)
      input->values[knob] = clamped(knob, raised);
  }
}

static long sumOf(const Input *input) {
  long sum = 0;
  for (long knob = 0; knob < layout.knobCount; ++knob)
    sum += input->values[knob] == VARIED ? 0 : input->values[knob];
  return sum;
}

static bool repair(Input *input, long value, long growth) {
  const long limit = totalWork + 3000000;
  if (passesGuard(input))
    return true;
  Input least = *input;
  bool isFound = false;
  for (int tries = 0; tries < (isFound ? 30 : 150) && totalWork < limit && growth > 0; ++tries) {
    Input raised = *input;
    raiseSome(&raised, value, growth);
    if ((!isFound || sumOf(&raised) < sumOf(&least)) && passesGuard(&raised)) {
      least = raised;
      isFound = true;
    }
  }
  for (long knob = 0; isFound && knob < layout.knobCount; ++knob)
    tryValue(&least, knob, input->values[knob]);
  for (long knob = 0; isFound && knob < layout.knobCount; ++knob)
    lower(&least, knob, input->values[knob]);
  *input = least;
  return isFound;
}

bool turnKnob(Input *input, long knob, long value) {
  if (isPinned[knob])
    return false;
  const long growth = input->values[knob] == VARIED ? 0 : value - input->values[knob];
  input->values[knob] = clamped(knob, value);
  isPinned[knob] = true;
  const bool passes = repair(input, value, growth);
  isPinned[knob] = false;
  return passes;
}

bool pinGivenKnobs(Input *input) {
  long largest = 1;
  for (long knob = 0; knob < layout.knobCount; ++knob)
    if (layout.knobs[knob].isGiven) {
      turnKnob(input, knob, layout.knobs[knob].given);
      isPinned[knob] = true;
      largest = input->values[knob] > largest ? input->values[knob] : largest;
    }
  for (long knob = 0; knob < layout.knobCount; ++knob)
    isPinned[knob] |= layout.knobs[knob].isWindow;
  return repair(input, largest, largest);
}
