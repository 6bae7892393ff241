#include "runtime.h"

#include <unistd.h>

void leave(void) {
  fflush(stdout);
  _exit(0); // the user's constructors have not run, so neither may their destructors
}

void giveUp(const char *why) {
  printf("unable %s\n", why);
  leave();
}

static long readNumber(FILE *file) {
  long number = 0;
  if (fscanf(file, "%ld", &number) != 1) // NOLINT(bugprone-unchecked-string-to-number-conversion)
    giveUp("the harness cannot read its tables");
  return number;
}

static void readRow(FILE *file, long *const *columns, char **name) {
  for (; *columns; ++columns)
    **columns = readNumber(file);
  if (name && fscanf(file, " %m[^\n]", name) != 1)
    giveUp("the harness cannot read its tables");
}

#define READ_ROW(name, ...) readRow(file, (long *const[]){__VA_ARGS__, NULL}, name)

static void readTables(FILE *file) {
  READ_ROW(NULL, &layout.sizeLimit, &layout.areaCount, &layout.slotCount, &layout.knobCount);
  for (Area *area = layout.areas; area < layout.areas + layout.areaCount; ++area) {
    *area = (Area){0};
    READ_ROW(&area->name, &area->elementBytes, &area->fanOut, &area->rows, &area->isVariable,
             &area->isArray, &area->isCompared, &area->kinship, &area->mayMove, &area->lengthKnob);
  }
  for (long index = 0; index < layout.slotCount; ++index) {
    Slot *slot = &layout.slots[index];
    READ_ROW(&slot->name, &slot->area, &slot->offset, &slot->count, &slot->stride, &slot->kind,
             &slot->bytes, &slot->target, &slot->knob);
    Area *area = &layout.areas[slot->area];
    if (area->endSlot == 0)
      area->firstSlot = index;
    area->endSlot = index + 1;
    area->holdsPointers |= slot->kind >= PointerSlot;
  }
  for (Knob *knob = layout.knobs; knob < layout.knobs + layout.knobCount; ++knob)
    READ_ROW(&knob->name, &knob->isData, &knob->isWindow, &knob->least, &knob->most, &knob->isGiven,
             &knob->given);
}

void readLayout(const char *path, int number) {
  FILE *file = fopen(path, "r");
  if (!file)
    giveUp("the harness cannot read its tables");
  READ_ROW(NULL, &layout.changesRounding, &layout.ignoresSignOfZero, &layout.tileCount);
  for (long index = 0; index < layout.tileCount; ++index)
    layout.tiles[index] = readNumber(file);
  for (; number >= 0; --number)
    readTables(file);
  fclose(file);
}

bool readInput(FILE *file, Input *input) {
  char first = 0;
  if (fscanf(file, " %c", &first) != 1)
    return false;
  ungetc(first, file);
  READ_ROW(NULL, &input->seed, &input->flavour, &input->moved, &input->onto, &input->shift);
  for (long knob = 0; knob < layout.knobCount; ++knob)
    input->values[knob] = readNumber(file);
  return true;
}

void printInput(const char *tag, const Input *input) {
  printf("%s %ld %ld %ld %ld %ld", tag, input->seed, input->flavour, input->moved, input->onto,
         input->shift);
  for (long knob = 0; knob < layout.knobCount; ++knob)
    printf(" %ld", input->values[knob]);
  printf("\n");
}

static void describeOverlap(const Input *input) {
  const char *moved = layout.areas[input->moved].name;
  if (input->onto < 0)
    printf("; %s is null", moved);
  else if (input->onto == input->moved)
    printf("; each row of %s is there twice", moved);
  else if (input->shift == 0)
    printf("; %s is %s", moved, layout.areas[input->onto].name);
  else
    printf("; %s is %s %c %ld", moved, layout.areas[input->onto].name, input->shift < 0 ? '-' : '+',
           input->shift < 0 ? -input->shift : input->shift);
}

static bool isAmple(const Input *input, long knob) {
  for (long area = 0; area < layout.areaCount; ++area)
    if (layout.areas[area].lengthKnob == knob)
      return input->values[knob] == layout.knobs[knob].most;
  return false;
}

void describeInput(const char *tag, const Input *input, bool withData) {
  static const char *const flavours[Flavours] = {
      "small positive numbers", "numbers of both signs",
      "numbers with zeros, infinities, NaNs and extremes among them", "zeros of both signs"};
  printf("%s ", tag);
  const char *separator = "";
  for (long knob = 0; knob < layout.knobCount; ++knob)
    if (input->values[knob] != VARIED && !isAmple(input, knob)) {
      printf("%s%s=%ld", separator, layout.knobs[knob].name, input->values[knob]);
      separator = " ";
    }
  if (!*separator)
    printf("fixed sizes");
  if (input->moved >= 0)
    describeOverlap(input);
  if (withData)
    printf("; the data are %s", flavours[input->flavour]);
  printf("\n");
}
