// The fixed part of a harness. It makes up the memory that a nest works on, runs the original and
// the block on it, and compares what they leave. lib/frontend/inputs.h explains the tables.
// Its files are compiled as one, so that its names are static and cannot clash with the user's.
#pragma once

#include "entry.h"
#include "tables.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
  long elementBytes;
  /// How many rows one row of the area that points here has.
  long fanOut;
  long rows;
  long isVariable;
  long isArray;
  long isCompared;
  /// Areas with the same number, unless it is 0, may be made to overlap.
  long kinship;
  long mayMove;
  /// If a vector owns it; else -1.
  long lengthKnob;
  char *name;

  long firstSlot;
  long endSlot;
  bool holdsPointers;
  void *global;
} Area;

typedef struct {
  long area;
  long offset;
  long count;
  long stride;
  long kind;
  long bytes;
  long target;
  long knob;
  char *name;
} Slot;

typedef struct {
  long isData;
  long isWindow;
  long least;
  long most;
  long isGiven;
  long given;
  char *name;
} Knob;

typedef struct {
  long changesRounding;
  long ignoresSignOfZero;
  long tileCount;
  long tiles[MostTileSizes];
  long sizeLimit;
  long areaCount;
  long slotCount;
  long knobCount;
  Area areas[MostAreas];
  Slot slots[MostSlots];
  Knob knobs[MostKnobs];
  void (*run)(int);
} Layout;

static Layout layout;

/// What the arrays hold.
enum Flavour { Positive, Mixed, Special, Zeros, Flavours };

/// The value of a knob whose integers all differ.
#define VARIED LONG_MIN

typedef struct {
  long seed;
  long flavour;
  /// Unless `moved` is -1, pointers into that area point `shift` elements into `onto` instead.
  /// They are null if `onto` is -1, and rows repeat if it is the same area.
  long moved;
  long onto;
  long shift;
  long values[MostKnobs];
} Input;

// tables.c

/// Prints why there is no result, and ends the program.
static _Noreturn void giveUp(const char *why);
static _Noreturn void leave(void);
static void readLayout(const char *path, int number);
static bool readInput(FILE *file, Input *input);
static void printInput(const char *tag, const Input *input);
/// The same for people.
static void describeInput(const char *tag, const Input *input, bool withData);

// memory.c

typedef struct {
  char *address;
  long area;
  char *initial;
  /// What the original left.
  char *expected;
  /// What it left after the floating-point inputs were nudged.
  char *nudged;
  /// Nonzero for each byte that it reached.
  char *reached;
} Page;

typedef struct {
  long area;
  long row;
  long element;
  /// Within the element.
  long offset;
} Place;

/// One number or pointer in a page.
typedef struct {
  const Slot *slot;
  long row;
  long element;
  long repeat;
  /// From the start of the page. It may begin in the page before.
  long at;
} Cell;

enum { MostPages = 1 << 18 };

static long pageBytes;
static long pageCount;
static Page pages[MostPages];

/// Large pages are quicker to make if arrays are large.
static void reserveMemory(bool hasLargePages);
static bool isInArena(const void *address);
/// Makes the page if it is new. Null if there is no more room.
static Page *pageAt(const void *address);
static Place placeOf(const void *address);
static void forEachCell(const Page *page, void (*visit)(const Page *, const Cell *));
/// Forgets all pages.
static void load(const Input *input);
/// Changes only the knobs, which is far quicker.
static void adjust(const Input *input);
/// Puts the input back, with every floating-point number a little off if so asked.
static void restore(bool isNudged);

// values.c

static uint64_t mixed(uint64_t a, uint64_t b);
/// Writes the slot's bytes.
static void makeNumber(const Slot *slot, const Input *input, uint64_t random, bool isNudged,
                       char *to);
static long double numberAt(const Slot *slot, const char *bytes);
static long double epsilonOf(const Slot *slot);

// trial.c

typedef enum { Finished, Crashed, TooLong, Strayed, GuardPassed, GuardFailed } Ending;

typedef struct {
  Ending ending;
  bool fellBack;
  int signal;
  int error;
  double seconds;
  /// The rest is known only in the build that traces.
  long work;
  const char *stray;
  /// For each area, the first and last elements that were reached.
  long lowest[MostAreas];
  long highest[MostAreas];
} Trial;

/// The latest one.
static Trial trial;
/// Loads and stores, over all trials.
static long totalWork;

static void catchSignals(void);
static Ending runVersion(int version, long mostWork, double mostSeconds);
/// Whether the block gets past its guard. Stops it there.
static bool passesGuard(const Input *input);

// compare.c

typedef struct {
  long compared;
  /// Those in which the block did the work, and there was some.
  long fast;
} Tally;

static Tally tally;

/// Runs the original, and lengthens vectors until it stays inside them.
static Ending runOriginal(Input *input, long mostWork);
/// Says how the original ended. If the block differs, prints how and ends the program.
static Ending compare(Input *input, long mostWork);

// knobs.c

static long randomBelow(long limit);
/// Looks for the smallest input of some kind that passes the guard.
static bool findBase(Input *base);
/// Sets a knob, and raises others until the guard passes. Failing that, only sets it.
static bool turnKnob(Input *input, long knob, long value);
/// Sets the knobs that the user gave sizes for. They and the windows then stay as they are.
static bool pinGivenKnobs(Input *input);

// search.c

/// Compares on inputs of its own choosing and prints them, then prints ever larger ones to time.
static void search(void);

// timing.c

/// Times both versions at the first of the inputs that takes long enough.
static void timeBoth(FILE *inputs);
static void timeBlock(FILE *inputs);
