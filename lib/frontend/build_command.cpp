#include "frontend/build_command.h"

#include "frontend/command.h"

#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace renest {
namespace {

using namespace clang::options;

bool isUnwanted(const llvm::opt::Arg &arg, llvm::StringRef spelling) {
  static const std::vector<ID> options = {OPT__DASH_DASH,
                                          OPT_x,
                                          OPT_Action_Group,
                                          OPT_o,
                                          OPT_M_Group,
                                          OPT_save_temps_EQ,
                                          OPT_shared,
                                          OPT_static,
                                          OPT_pie,
                                          OPT_DebugInfo_Group,
                                          OPT_include_pch,
                                          OPT_pg,
                                          OPT_coverage,
                                          OPT_Diag_Group,
                                          OPT__serialize_diags,
                                          OPT_pedantic_Group,
                                          OPT_gen_cdb_fragment_path};
  const llvm::opt::Option &option = arg.getOption();
  if (option.matches(OPT_INPUT))
    return !spelling.starts_with("@");
  // Clang's table lacks some of gcc's flags, so these families go by their spelling.
  return llvm::any_of(options, [&](ID id) { return option.matches(id); }) ||
         llvm::any_of(std::array{"-Wp,-M", "-fsanitize", "-fprofile", "-ftest-coverage", "-flto",
                                 "-fdump", "-fopt-info", "-fdiagnostics", "-fcolor-diagnostics"},
                      [&](const char *family) { return spelling.starts_with(family); });
}

} // namespace

std::vector<std::string> compilingCommand(const ParseRequest &request) {
  const auto files = llvm::vfs::createPhysicalFileSystem();
  if (const std::error_code error = files->setCurrentWorkingDirectory(request.directory))
    throw UserError("cannot enter `" + request.directory + "`: " + error.message());
  std::vector<std::string> command = {parsingCommands(request, *files)[0][0]};
  const auto compiler = llvm::find(request.command, command[0]);
  std::vector<const char *> words;
  for (auto word = compiler == request.command.end() ? request.command.begin() : compiler + 1;
       word != request.command.end(); ++word)
    words.push_back(word->c_str());
  unsigned missingAt = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList args = clang::getDriverOptTable().ParseArgs(
      words, missingAt, missingCount, llvm::opt::Visibility(ClangOption));
  // Each flag keeps the words that it was given in, which suit the user's compiler.
  for (auto arg = args.begin(); arg != args.end(); ++arg) {
    const unsigned first = (*arg)->getIndex();
    const size_t end = std::next(arg) == args.end() ? words.size() : (*std::next(arg))->getIndex();
    // CMake's precompiled header, for Clang: `-Xclang -include-pch -Xclang FILE`.
    if ((*arg)->getOption().matches(OPT_Xclang) && (*arg)->containsValue("-include-pch") &&
        end < words.size())
      ++arg;
    else if (!isUnwanted(**arg, words[first]))
      command.insert(command.end(), words.begin() + first, words.begin() + end);
  }
  return command;
}

} // namespace renest
