// harness search|compare|time|race TABLES ENTRY [INPUTS]
#include "runtime.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "compare.c"
#include "knobs.c"
#include "memory.c"
#include "search.c"
#include "tables.c"
#include "timing.c"
#include "trial.c"
#include "values.c"
// NOLINTEND(bugprone-suspicious-include)

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MostEntries = 256 };

typedef struct {
  const char *name;
  int layout;
  void (*run)(int);
} Entry;

static Entry entries[MostEntries];
static int entryCount;

_Alignas(64) char renestExterns[ExternBytes];

/// Keeps them in the order of their names, which is the same in every build.
void renestRegister(const char *renestName, int renestLayout, void (*renestRun)(int)) {
  if (renestLayout < 0 || entryCount == MostEntries)
    return;
  int at = entryCount++;
  for (; at > 0 && strcmp(entries[at - 1].name, renestName) > 0; --at)
    entries[at] = entries[at - 1];
  entries[at] = (Entry){renestName, renestLayout, renestRun};
}

static void compareAll(FILE *inputs) {
  for (Input input; readInput(inputs, &input);)
    if (compare(&input, LONG_MAX) == TooLong)
      giveUp("the original takes over a minute, or over a gigabyte");
  printf("compared %ld\nfast %ld\n", tally.compared, tally.fast);
}

/// Takes over after the entries are registered, so the user's initializers and `main` never run.
__attribute__((constructor(102))) static void takeOver(int count, char **arguments) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  printf("entries %d\n", entryCount);
  const long entry = count > 3 ? strtol(arguments[3], NULL, 10) : entryCount;
  if (entry >= entryCount)
    giveUp("the compiler does not compile the nest");
  readLayout(arguments[2], entries[entry].layout);
  layout.run = entries[entry].run;
  reserveMemory(strcmp(arguments[1], "time") == 0 || strcmp(arguments[1], "race") == 0);
  catchSignals();
  load(&(Input){.moved = -1});
  layout.run(RenestLocating);
  FILE *inputs = count > 4 ? fopen(arguments[4], "r") : NULL;
  if (!inputs)
    search();
  else if (strcmp(arguments[1], "compare") == 0)
    compareAll(inputs);
  else if (strcmp(arguments[1], "time") == 0)
    timeBoth(inputs);
  else
    timeBlock(inputs);
  printf("done\n");
  leave();
}

/// What the linker is told to call in place of the user's `main`, which it can then drop.
int __wrap_main(void) { return 1; } // NOLINT(readability-identifier-naming)
