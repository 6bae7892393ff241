#include "frontend/command.h"

#include "clang/Basic/LangStandard.h"
#include "clang/Driver/ToolChain.h"
#include "clang/Driver/Types.h"
#include "clang/Options/OptionUtils.h"
#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

namespace renest {
namespace {

using namespace clang::options;
using llvm::StringRef;
using llvm::opt::Arg;
using llvm::opt::InputArgList;
using Words = llvm::SmallVector<const char *, 0>;

bool isLauncher(StringRef word) {
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache", "env"},
                            llvm::sys::path::filename(word)) ||
         (!word.starts_with("-") && word.contains('=') && !word.split('=').first.contains('/'));
}

/// The compiler, then its arguments.
Words expandedWords(const ParseRequest &request, llvm::vfs::FileSystem &files,
                    llvm::BumpPtrAllocator &storage) {
  Words words;
  for (const std::string &word : request.command)
    if (!words.empty() || !isLauncher(word))
      words.push_back(word.c_str());
  if (words.empty() || *words.front() == '-')
    words.insert(words.begin(), "cc");
  llvm::cl::ExpansionContext expansion(storage, llvm::cl::TokenizeGNUCommandLine, &files);
  if (llvm::Error error = expansion.expandResponseFiles(words))
    throw UserError(llvm::toString(std::move(error)));
  return words;
}

/// Whether it writes something, loads something that another compiler made, or means nothing here.
bool isIrrelevant(const Arg &arg) {
  const llvm::opt::Option &option = arg.getOption();
  if (option.hasFlag(Unsupported) || option.hasFlag(Ignored) || option.hasFlag(LinkerInput))
    return true;
  if (option.matches(OPT_Wp_COMMA))
    return StringRef(arg.getValue()).starts_with("-M");
  static const std::vector<std::vector<ID>> irrelevant = {
      // The caller names the file, its language and the action.
      {OPT_INPUT, OPT__DASH_DASH, OPT_x, OPT_std_EQ, OPT_Action_Group},
      // Output.
      {OPT_o, OPT_M_Group, OPT_save_temps_EQ, OPT_save_stats_EQ, OPT_gen_cdb_fragment_path},
      {OPT_Diag_Group, OPT_pedantic_Group, OPT__serialize_diags},
      {OPT_v, OPT_H, OPT__HASH_HASH_HASH, OPT_ftime_report},
      // Made by or for another compiler.
      {OPT_UNKNOWN, OPT_include_pch, OPT_fmodules, OPT_fplugin_EQ, OPT_finput_charset_EQ},
      {OPT_Xclang, OPT_Xpreprocessor, OPT_mllvm},
      // Only for later stages.
      {OPT_Link_Group, OPT_DebugInfo_Group, OPT_mfpmath_EQ, OPT_mtune_EQ},
      {OPT_fprofile_use_EQ, OPT_fprofile_instr_use, OPT_fprofile_instr_use_EQ},
      // Pragmas are read from the text, so that a nest is the same with and without these.
      {OPT_fopenmp, OPT_fopenmp_EQ, OPT_fopenmp_simd, OPT_fopenacc, OPT_offload_targets_EQ}};
  return llvm::any_of(irrelevant, [&](const std::vector<ID> &ids) {
    return llvm::any_of(ids, [&](ID id) { return option.matches(id); });
  });
}

std::vector<std::string> relevantFlags(const InputArgList &args) {
  std::vector<std::string> flags;
  bool isIncludedNext = false;
  for (const Arg *arg : args) {
    // CMake names a precompiled header's source to Clang as `-Xclang -include -Xclang FILE`.
    if (arg->getOption().matches(OPT_Xclang) || arg->getOption().matches(OPT_Xpreprocessor)) {
      if (isIncludedNext)
        flags.insert(flags.end(), {"-include", arg->getValue()});
      else if (StringRef(arg->getValue()).starts_with("-D"))
        flags.emplace_back(arg->getValue());
      isIncludedNext = StringRef(arg->getValue()) == "-include";
    }
    if (isIrrelevant(*arg))
      continue;
    llvm::opt::ArgStringList rendered;
    arg->render(args, rendered);
    flags.insert(flags.end(), rendered.begin(), rendered.end());
  }
  if (args.hasArg(OPT_fopenmp, OPT_fopenmp_EQ))
    flags.emplace_back("-D_OPENMP=201511");
  // The one warning that decides how a block is laid out.
  for (const Arg *arg : args)
    if (StringRef(arg->getAsString(args)).ends_with("declaration-after-statement"))
      flags.push_back(arg->getAsString(args));
  // Clang ignores gcc's spelling, which changes the type of every `0.5`.
  if (args.hasFlag(OPT_fsingle_precision_constant, OPT_fno_single_precision_constant, false))
    flags.emplace_back("-cl-single-precision-constant");
  return flags;
}

/// The last standard that is named for this language. Like gcc, ignores those for the other.
std::optional<std::string> standardFor(clang::Language language, const InputArgList &args) {
  std::optional<std::string> found;
  for (const std::string &name : args.getAllArgValues(OPT_std_EQ)) {
    const clang::LangStandard *standard = clang::LangStandard::getLangStandardForName(name);
    if (!standard)
      throw UserError("`-std=" + name + "` names no language standard");
    if (standard->getLanguage() == language)
      found = name;
  }
  return found;
}

std::vector<clang::Language> languagesOf(StringRef file, const InputArgList &args,
                                         bool isCxxCompiler) {
  namespace types = clang::driver::types;
  using clang::Language;
  const StringRef named = args.getLastArgValue(OPT_x, "none");
  if (named != "none")
    return {named.contains("++") ? Language::CXX : Language::C};
  const types::ID type = types::lookupTypeForExtension(llvm::sys::path::extension(file).substr(1));
  if (isCxxCompiler || types::isCXX(type))
    return {Language::CXX};
  if (type == types::TY_C || type == types::TY_PP_C)
    return {Language::C};
  if (standardFor(Language::CXX, args) && !standardFor(Language::C, args))
    return {Language::CXX};
  return {Language::C, Language::CXX};
}

} // namespace

const std::string &resourceDirectory() {
  static const std::string directory = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void *>(&clang::getDriverOptTable), &library);
    // Debian's copy is a link into the system's folder, so the path must stay as it was loaded.
    return clang::GetResourcesPath(library.dli_fname);
  }();
  return directory;
}

std::vector<std::vector<std::string>> parsingCommands(const ParseRequest &request,
                                                      llvm::vfs::FileSystem &files) {
  llvm::BumpPtrAllocator storage;
  const Words words = expandedWords(request, files, storage);
  unsigned missingAt = 0;
  unsigned missingCount = 0;
  const InputArgList args =
      clang::getDriverOptTable().ParseArgs(llvm::ArrayRef(words).drop_front(), missingAt,
                                           missingCount, llvm::opt::Visibility(ClangOption));
  if (missingCount != 0)
    throw UserError("`" + std::string(words[missingAt + 1]) + "` lacks its value");
  for (const Arg *input : args.filtered(OPT_INPUT))
    if (const StringRef name = input->getValue(); name.starts_with("@") && name != request.file)
      throw UserError("cannot read the response file `" + name.drop_front().str() + "`");

  const clang::driver::ParsedClangName compiler =
      clang::driver::ToolChain::getTargetAndModeFromProgramName(words.front());
  std::vector<std::string> common = {words.front(), "--no-default-config",
                                     "-resource-dir=" + resourceDirectory()};
  if (llvm::Triple(compiler.TargetPrefix).getArch() != llvm::Triple::UnknownArch)
    common.push_back("--target=" + compiler.TargetPrefix);
  llvm::append_range(common, relevantFlags(args));
  // `-w` spares the warnings that Clang makes errors, such as an implicit declaration. Code that
  // was written for gcc may have those, but a block may not.
  common.insert(common.end(), {"-w", "-fsyntax-only"});
  if (request.withBlocks)
    common.insert(common.end(), {"-URENEST_OFF", "-ferror-limit=0"});
  else
    common.insert(common.end(), {"-DRENEST_OFF", "-Wno-everything"});

  std::vector<std::vector<std::string>> commands;
  for (const clang::Language language :
       languagesOf(request.file, args, StringRef(compiler.ModeSuffix).contains("++"))) {
    std::vector<std::string> &command = commands.emplace_back(common);
    if (const std::optional<std::string> standard = standardFor(language, args))
      command.push_back("-std=" + *standard);
    command.emplace_back(language == clang::Language::CXX ? "-xc++" : "-xc");
    command.push_back(request.file.starts_with('-') ? "./" + request.file : request.file);
  }
  return commands;
}

} // namespace renest
