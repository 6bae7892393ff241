// Each area has a vast range of addresses, and a page gets its contents when it is first touched.
// So an array is as large as the nest's accesses make it, and nothing has to predict them.
#include "runtime.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CopiesOfPage = 4, WorkOfPage = 500 };

static const long mostBytes = MostPages * 4096L;
static const long areaBytes = 1L << 37;
/// No multiple of a page, so that rows do not compete for the same sets of the cache.
static const long rowBytes = (1L << 18) + 4096 + 192;
/// For negative subscripts.
static const long bytesBeforeRow = 1L << 15;

void *renestVariables[MostAreas];

static char *arena;
static char *copies;
/// An open hash table.
static Page *pageTable[2 * MostPages];
static long tableEntries[MostPages];
static Input current;
static bool nudges;

static void *mapped(void *at, long bytes, int protection) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
  void *memory = mmap(at, bytes, protection, flags, -1, 0);
  if (memory == MAP_FAILED)
    giveUp("the harness cannot reserve address space; is `ulimit -v` set?");
  return memory;
}

void reserveMemory(bool hasLargePages) {
  for (long area = 0; area < layout.areaCount; ++area)
    hasLargePages &= layout.areas[area].rows == 1;
  pageBytes = hasLargePages ? 1 << 16 : sysconf(_SC_PAGESIZE);
  arena = mapped(NULL, layout.areaCount * areaBytes + pageBytes, PROT_NONE);
  arena += -(uintptr_t)arena & (pageBytes - 1);
  copies = mapped(NULL, mostBytes * CopiesOfPage, PROT_READ | PROT_WRITE);
}

bool isInArena(const void *address) {
  return (uintptr_t)address - (uintptr_t)arena < (uintptr_t)(layout.areaCount * areaBytes);
}

static char *originOf(long area, long row) {
  const Area *own = &layout.areas[area];
  // As malloc would have it: aligned no more than is needed, and apart from other arrays.
  const long stagger = area * 576 % 2048 + (own->isArray && own->elementBytes % 32 != 0 ? 16 : 0);
  return arena + area * areaBytes + stagger +
         (own->rows == 1 ? areaBytes / 2 : bytesBeforeRow + row * rowBytes);
}

static char *pointerTo(long area, long row) {
  if (area != current.moved)
    return originOf(area, row);
  if (current.onto < 0)
    return NULL;
  if (current.onto == area)
    return originOf(area, row - row % 2);
  return originOf(current.onto, row) + current.shift * layout.areas[area].elementBytes;
}

static long floorDivide(long a, long b) { return a / b - (a % b < 0); }

Place placeOf(const void *address) {
  Place place = {.area = ((const char *)address - arena) / areaBytes};
  const Area *area = &layout.areas[place.area];
  long offset = (const char *)address - originOf(place.area, 0);
  if (area->rows > 1) {
    place.row = floorDivide(offset + bytesBeforeRow, rowBytes);
    offset -= place.row * rowBytes;
  }
  place.element = floorDivide(offset, area->elementBytes);
  place.offset = offset - place.element * area->elementBytes;
  return place;
}

static void visitElement(const Page *page, Cell cell, long start,
                         void (*visit)(const Page *, const Cell *)) {
  const Area *area = &layout.areas[page->area];
  for (long index = area->firstSlot; index < area->endSlot; ++index) {
    const Slot *slot = cell.slot = &layout.slots[index];
    const long first = start + slot->offset;
    cell.repeat = first + slot->bytes > 0 ? 0 : (-first - slot->bytes) / slot->stride + 1;
    for (; cell.repeat < slot->count; ++cell.repeat) {
      cell.at = first + cell.repeat * slot->stride;
      if (cell.at >= pageBytes)
        break;
      visit(page, &cell);
    }
  }
}

void forEachCell(const Page *page, void (*visit)(const Page *, const Cell *)) {
  const Area *area = &layout.areas[page->area];
  const Place first = placeOf(page->address);
  Cell cell = {.row = first.row, .element = first.element};
  for (long start = -first.offset; start < pageBytes; start += area->elementBytes, ++cell.element)
    if (area->isArray || cell.element == 0)
      visitElement(page, cell, start, visit);
}

static void fillCell(const Page *page, const Cell *cell) {
  const Slot *slot = cell->slot;
  char *value[3] = {NULL};
  if (slot->kind < PointerSlot) {
    const uint64_t place = (cell->row * 1000003 + cell->element) * 1000033 + cell->repeat;
    makeNumber(slot, &current, mixed(current.seed * MostSlots + (slot - layout.slots), place),
               nudges, (char *)value);
  } else {
    const Area *target = &layout.areas[slot->target];
    const long own = cell->element * slot->count + cell->repeat;
    const long row = cell->row * target->fanOut + own;
    if (own >= 0 && own < target->fanOut && row >= 0 && row < target->rows)
      value[0] = value[1] = pointerTo(slot->target, row);
    if (value[0] && slot->kind == VectorSlot)
      value[1] = value[2] = value[0] + current.values[slot->knob] * target->elementBytes;
  }
  const long begin = cell->at < 0 ? -cell->at : 0;
  const long end = cell->at + slot->bytes > pageBytes ? pageBytes - cell->at : slot->bytes;
  memcpy(page->initial + cell->at + begin, (char *)value + begin, end - begin);
}

Page *pageAt(const void *address) {
  const char *start = (const char *)address - ((uintptr_t)address & (pageBytes - 1));
  long entry = (long)((uintptr_t)start * 0x9e3779b97f4a7c15U >> 45);
  for (; pageTable[entry]; entry = (entry + 1) % (2 * MostPages))
    if (pageTable[entry]->address == start)
      return pageTable[entry];
  if (pageCount * pageBytes >= mostBytes)
    return NULL;
  char *own = copies + pageCount * pageBytes;
  Page *page = &pages[pageCount];
  const bool isUsedAgain = page->address;
  *page = (Page){(char *)start,   (start - arena) / areaBytes, own,
                 own + mostBytes, own + 2 * mostBytes,         own + 3 * mostBytes};
  memset(page->initial, 0, pageBytes);
  forEachCell(page, fillCell);
  if (isUsedAgain)
    memset(page->reached, 0, pageBytes);
  if (mprotect(page->address, pageBytes, PROT_READ | PROT_WRITE) != 0)
    return NULL;
  memcpy(page->address, page->initial, pageBytes);
  totalWork += WorkOfPage;
  tableEntries[pageCount++] = entry;
  return pageTable[entry] = page;
}

void load(const Input *input) {
  current = *input;
  nudges = false;
  if (pageCount > 0)
    mapped(arena, layout.areaCount * areaBytes, PROT_NONE);
  while (pageCount > 0)
    pageTable[tableEntries[--pageCount]] = NULL;
  for (long area = 0; area < layout.areaCount; ++area)
    renestVariables[area] = pointerTo(area, 0);
}

static void refill(const Page *page) {
  forEachCell(page, fillCell);
  memcpy(page->address, page->initial, pageBytes);
}

void adjust(const Input *input) {
  enum { FewPages = 100 };
  if (pageCount == 0 || pageCount > layout.areaCount + FewPages || current.moved != input->moved ||
      nudges) {
    load(input);
    return;
  }
  bool isChanged[MostAreas] = {false};
  for (const Slot *slot = layout.slots; slot < layout.slots + layout.slotCount; ++slot)
    if (slot->knob >= 0)
      isChanged[slot->area] |= !layout.areas[slot->area].isArray ||
                               current.values[slot->knob] != input->values[slot->knob];
  current = *input;
  for (const Page *page = pages; page < pages + pageCount; ++page)
    if (isChanged[page->area])
      refill(page);
}

void restore(bool isNudged) {
  const bool isDifferent = nudges != isNudged;
  nudges = isNudged;
  for (const Page *page = pages; page < pages + pageCount; ++page)
    if (isDifferent)
      refill(page);
    else
      memcpy(page->address, page->initial, pageBytes);
}
