/* What the code that renest adds to the user's file needs. It must suit C89 and C++11, and
   includes nothing, because it comes before the file's own feature macros. */
#ifndef RENEST_ENTRY_H
#define RENEST_ENTRY_H

#ifdef __cplusplus
extern "C" {
#endif

/* Locating runs no code of the user's: it only calls renestLocate for each global variable. */
enum { RenestLocating, RenestOriginal, RenestBlock };

/* Where each variable that the nest names has its value. */
extern void *renestVariables[];

/* Announces one instantiation of the nest, before any of the user's initializers can run. */
void renestRegister(const char *renestName, int renestLayout, void (*renestRun)(int));
void renestLocate(int renestVariable, const volatile void *renestGlobal);
/* Stands between the block and the original. Returns 0. */
int renestFallBack(void);

#ifdef __cplusplus
}

template <typename RenestType>
RenestType &renestAs(void *renestPlace) {
  return reinterpret_cast<RenestType &>(*static_cast<char *>(renestPlace));
}

struct RenestRegistration {
  RenestRegistration(const char *renestName, int renestLayout, void (*renestRun)(int)) {
    renestRegister(renestName, renestLayout, renestRun);
  }
};

/* Calls a lambda that stands beside the nest, without running the function that holds it. The
   lambda captures at most `this`, so the first variable serves as its closure. */
template <typename RenestLambda, int RenestLayout>
struct RenestEntry {
  static const char *renestName() { return __PRETTY_FUNCTION__; }
  static void renestRun(int renestVersion) {
    renestAs<RenestLambda>(renestVariables[0])(renestVersion);
  }
  static RenestRegistration renestRegistration;
};

template <typename RenestLambda, int RenestLayout>
RenestRegistration RenestEntry<RenestLambda, RenestLayout>::renestRegistration
    __attribute__((__init_priority__(101))) (renestName(), RenestLayout, renestRun);
#endif

#endif
