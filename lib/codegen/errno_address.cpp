#include "codegen/errno_address.h"

namespace renest {

Lines errnoAddress(const std::string &name, Vocabulary &names) {
  // A block cannot declare a C function in C++, so the assembler finds the one that the Linux ABI
  // names. The pointer is volatile because clang takes it that malloc leaves errno alone.
  const std::string locate = names.fresh("locate_errno");
  const std::string symbol = "__errno_location@GOTPCREL";
  return {declaration("", "volatile int *" + name),
          directive("#ifdef errno"),
          statement(name + " = &errno"),
          directive("#else"),
          block({declaration("", "int *(*" + locate + ")(void)"),
                 statement("__asm__(\"{movq " + symbol + "(%%rip), %0|mov %0, [rip + " + symbol +
                           "]}\"\n: \"=r\"(" + locate + "))"),
                 statement(name + " = " + locate + "()")}),
          directive("#endif")};
}

} // namespace renest
