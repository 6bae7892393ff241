#include "driver/config.h"

#include "rewrite/permission_flags.h"
#include "rewrite/text.h"
#include "support/error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

#include <set>

namespace renest {
namespace {

namespace yaml = llvm::yaml;

class ConfigReader {
public:
  ConfigReader(const std::string &path, const std::string &text) : stream(text, sources) {
    config.path = path;
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic &diagnostic, void *self) {
          ConfigReader &reader = *static_cast<ConfigReader *>(self);
          if (!reader.syntaxError)
            reader.syntaxError.emplace("this is not valid YAML: " + diagnostic.getMessage().str(),
                                       reader.locate(diagnostic.getLoc()));
        },
        this);
  }

  Config read() {
    Readers machine;
    for (const MachineSetting &setting : machineSettings())
      machine[setting.key] = [&](yaml::Node &node) {
        config.tuning.*setting.given = number(node, setting);
      };
    const Readers options = {
        {"ignore-cost", [&](yaml::Node &node) { config.tuning.ignoreCost = truth(node); }},
        {"parallel", [&](yaml::Node &node) { config.tuning.parallel = truth(node); }},
        {"reassociate", [&](yaml::Node &node) { config.tuning.reassociate = truth(node); }},
        {"library", [&](yaml::Node &node) { config.tuning.blas = isBlas(node); }},
        {"scratch", [&](yaml::Node &node) { config.tuning.scratchBytes = bytes(node); }}};
    const Readers top = {{"include", [&](yaml::Node &node) { config.include = patterns(node); }},
                         {"exclude", [&](yaml::Node &node) { config.exclude = patterns(node); }},
                         {"machine", [&](yaml::Node &node) { section(node, machine); }},
                         {"options", [&](yaml::Node &node) { section(node, options); }},
                         {"recipes", [&](yaml::Node &node) {
                            entries(node, [&](yaml::Node &key, yaml::Node &value) {
                              config.recipes[scalar(key)] = scalar(value);
                            });
                          }}};
    for (yaml::Document &document : stream)
      if (yaml::Node *root = document.getRoot())
        section(*root, top);
    requireValidSyntax();
    return config;
  }

private:
  using Readers = std::map<std::string, std::function<void(yaml::Node &)>>;

  Location locate(llvm::SMLoc place) const {
    const auto [line, column] = sources.getLineAndColumn(place);
    return {config.path, line, column};
  }

  void requireValidSyntax() const {
    if (syntaxError)
      throw UserError(*syntaxError);
  }

  [[noreturn]] void fail(const yaml::Node &node, const std::string &message) const {
    requireValidSyntax();
    throw UserError(message, locate(node.getSourceRange().Start));
  }

  std::string scalar(yaml::Node &node) const {
    llvm::SmallString<64> storage;
    if (const auto *block = llvm::dyn_cast<yaml::BlockScalarNode>(&node))
      return block->getValue().trim().str();
    if (const auto *plain = llvm::dyn_cast<yaml::ScalarNode>(&node))
      return plain->getValue(storage).trim().str();
    fail(node, llvm::isa<yaml::AliasNode>(node) ? "a value that starts with `*` needs quotes"
                                                : "a single value is needed here");
  }

  int64_t number(yaml::Node &node, const MachineSetting &setting) const {
    int64_t value = 0;
    if (!llvm::to_integer(scalar(node), value, 10) || value < setting.least || value > setting.most)
      fail(node, "`" + std::string(setting.key) + "` must be a whole number from " +
                     std::to_string(setting.least) + " to " + std::to_string(setting.most));
    return value;
  }

  bool truth(yaml::Node &node) const {
    if (const std::optional<bool> value = yaml::parseBool(scalar(node)))
      return *value;
    fail(node, "`true` or `false` is needed here");
  }

  bool isBlas(yaml::Node &node) const {
    const std::string library = scalar(node);
    if (library != "blas" && library != "none")
      fail(node, "`library` must be `blas` or `none`");
    return library == "blas";
  }

  int64_t bytes(yaml::Node &node) const {
    if (const std::optional<int64_t> value = parseBytes(scalar(node)))
      return *value;
    fail(node, std::string("`scratch` must be ") + bytesForm);
  }

  std::vector<std::string> patterns(yaml::Node &node) const {
    std::vector<std::string> all;
    const auto add = [&](yaml::Node &item) {
      all.push_back(scalar(item));
      if (auto pattern = llvm::GlobPattern::create(all.back()); !pattern)
        fail(item, "`" + all.back() + "`: " + llvm::toString(pattern.takeError()));
    };
    if (auto *list = llvm::dyn_cast<yaml::SequenceNode>(&node))
      for (yaml::Node &item : *list)
        add(item);
    else if (!llvm::isa<yaml::NullNode>(node))
      add(node);
    return all;
  }

  void entries(yaml::Node &node, llvm::function_ref<void(yaml::Node &, yaml::Node &)> read) const {
    if (llvm::isa<yaml::NullNode>(node))
      return;
    auto *mapping = llvm::dyn_cast<yaml::MappingNode>(&node);
    if (!mapping)
      fail(node, "lines of the form `key: value` are needed here");
    std::set<std::string> seen;
    for (yaml::KeyValueNode &entry : *mapping) {
      yaml::Node *key = entry.getKey();
      yaml::Node *value = entry.getValue();
      requireValidSyntax();
      if (!seen.insert(scalar(*key)).second)
        fail(*key, "`" + scalar(*key) + "` is given twice");
      if (llvm::isa<yaml::NullNode>(value))
        value->setSourceRange(key->getSourceRange());
      read(*key, *value);
    }
  }

  void section(yaml::Node &node, const Readers &readers) const {
    entries(node, [&](yaml::Node &key, yaml::Node &value) {
      const std::string name = scalar(key);
      if (const auto reader = readers.find(name); reader != readers.end())
        return reader->second(value);
      const auto nearest = std::ranges::min_element(readers, {}, [&](const auto &reader) {
        return llvm::StringRef(name).edit_distance_insensitive(reader.first);
      });
      fail(key, "unknown key `" + name + "`; did you mean `" + nearest->first +
                    "`? The keys here are " + llvm::join(llvm::make_first_range(readers), ", "));
    });
  }

  Config config;
  std::optional<UserError> syntaxError;
  llvm::SourceMgr sources;
  yaml::Stream stream;
};

/// Whether a pattern matches the file, or a folder that it is in.
bool matchesAny(const std::vector<std::string> &patterns, const FilePath &config,
                const FilePath &file) {
  const FilePath relative = file.lexically_relative(config.parent_path());
  for (llvm::StringRef text : patterns) {
    text.consume_front("./");
    const llvm::GlobPattern pattern = llvm::cantFail(llvm::GlobPattern::create(text.rtrim('/')));
    // With the leading slash, `**/tests` matches at the top too.
    for (FilePath part = relative; !part.empty(); part = part.parent_path())
      if (text.empty() || text == "." || pattern.match(part.string()) ||
          pattern.match("/" + part.string()))
        return true;
  }
  return false;
}

std::string yamlString(const std::string &text) { return '"' + yaml::escape(text, false) + '"'; }

std::string yamlList(const std::vector<std::string> &items) {
  return "[" + llvm::join(llvm::map_range(items, yamlString), ", ") + "]";
}

} // namespace

const std::vector<MachineSetting> &machineSettings() {
  static const std::vector<MachineSetting> settings = {
      {"l1-bytes", "Size of the level 1 data cache to plan for", &Tuning::l1Bytes,
       &Machine::l1Bytes, 1 << 10, 1 << 30},
      {"l2-bytes", "Size of the level 2 cache to plan for", &Tuning::l2Bytes, &Machine::l2Bytes,
       1 << 10, 1 << 30},
      {"vector-registers", "Number of vector registers to plan for", &Tuning::vectorRegisters,
       &Machine::vectorRegisters, 4, 256}};
  return settings;
}

bool Config::excludes(const FilePath &fileOrFolder) const {
  return matchesAny(exclude, path, fileOrFolder);
}

bool Config::admits(const FilePath &file) const {
  return (include.empty() || matchesAny(include, path, file)) && !excludes(file);
}

PlanOptions Config::planOptions(const Tuning &flags) const {
  PlanOptions options;
  for (const Tuning *given : {&tuning, &flags}) {
    options.ignoreCost = given->ignoreCost.value_or(options.ignoreCost);
    for (const MachineSetting &setting : machineSettings())
      if (const std::optional<int64_t> &value = given->*setting.given)
        options.machine.*setting.value = *value;
  }
  return options;
}

Permissions Config::permissions(const Tuning &flags, const Permissions &recorded) const {
  Permissions allowed{
      .parallel = flags.parallel.value_or(recorded.parallel || tuning.parallel == true),
      .reassociate = flags.reassociate.value_or(recorded.reassociate || tuning.reassociate == true),
      .blas =
          flags.blas.value_or((recorded.blas || tuning.blas == true) && flags.reassociate != false),
      .scratchBytes = flags.scratchBytes.value_or(
          std::max(recorded.scratchBytes, tuning.scratchBytes.value_or(0)))};
  if (allowed.blas && !allowed.reassociate)
    throw UserError(flags.blas ? "--library blas changes rounding, so it needs --reassociate"
                               : "`library: blas` changes rounding, so it needs `reassociate: "
                                 "true` or --reassociate",
                    {flags.blas ? "" : path});
  return allowed;
}

std::string Config::dump(const Tuning &flags) const {
  const PlanOptions options = planOptions(flags);
  std::string text =
      "include: " + yamlList(include) + "\nexclude: " + yamlList(exclude) + "\nmachine:\n";
  for (const MachineSetting &setting : machineSettings())
    text += "  " + std::string(setting.key) + ": " +
            std::to_string(options.machine.*setting.value) + "\n";
  const Permissions allowed = permissions(flags);
  text += "options:\n  ignore-cost: " + llvm::toStringRef(options.ignoreCost).str() +
          "\n  parallel: " + llvm::toStringRef(allowed.parallel).str() +
          "\n  reassociate: " + llvm::toStringRef(allowed.reassociate).str() +
          "\n  library: " + (allowed.blas ? "blas" : "none") +
          "\n  scratch: " + bytesText(allowed.scratchBytes);
  text += recipes.empty() ? "\nrecipes: {}\n" : "\nrecipes:\n";
  for (const auto &[function, recipe] : recipes)
    text += "  " + yamlString(function) + ": " + yamlString(recipe) + "\n";
  return text;
}

Config parseConfig(const std::string &path, const std::string &text) {
  // LLVM reads some such lines as more of the value above, and then blames that.
  static const llvm::Regex tabbedKey("^ *\t[ \t]*[^ \t#\r\n]", llvm::Regex::Newline);
  if (llvm::SmallVector<llvm::StringRef> found; tabbedKey.match(text, &found))
    throw UserError("YAML is indented with spaces, not tabs",
                    {path, LineTable(text).lineOf(found[0].data() - text.data()), 1});
  return ConfigReader(path, withPlainSpaces(text)).read();
}

const Config &ConfigCache::forFolder(const FilePath &folder) {
  const std::string path = findUpward(folder, {".renest.yaml"}).value_or(FilePath());
  if (!byPath.contains(path))
    byPath[path] = path.empty() ? Config() : parseConfig(path, readFile(path));
  return byPath[path];
}

} // namespace renest
