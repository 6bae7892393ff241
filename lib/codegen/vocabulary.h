// The names that a block declares, which clash with nothing in scope.
#pragma once

#include "model/region.h"

namespace renest {

/// C text, and how tightly its outermost operator binds.
struct Text {
  enum Level : uint8_t { Choice, Or, And, Bits, Compare, Shift, Sum, Product, Unary, Postfix };
  std::string text;
  Level level = Postfix;

  /// In parentheses, if it binds less tightly than that.
  std::string at(Level needed) const { return level < needed ? "(" + text + ")" : text; }
};

class Vocabulary {
public:
  explicit Vocabulary(const Region &region) : region_(region) {}

  /// Names declared during its life are free again after it.
  class Scope {
  public:
    explicit Scope(Vocabulary &owner) : owner_(owner) { owner.frames_.emplace_back(); }
    ~Scope() { owner_.frames_.pop_back(); }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

    size_t depth() const { return owner_.frames_.size() - 1; }

  private:
    Vocabulary &owner_;
  };

  /// Picks the C name of one of the model's variables or arrays, for the current scope.
  std::string declare(const std::string &key);
  /// A new local, and a key for it that is no model's name.
  std::string fresh(const std::string &wanted, std::string *key = nullptr);
  /// A new local of an enclosing scope, under that key.
  std::string declareAt(size_t depth, const std::string &key, const std::string &wanted);
  std::optional<std::string> find(const std::string &key) const;
  /// A name for the whole block, such as `offset`. Each word always gets the same.
  std::string word(const std::string &wanted);
  bool hasWord(const std::string &wanted) const { return words_.contains(wanted); }
  std::string vectorType(const Type &element);
  /// A constant vector of zeros.
  std::string zeros(const Type &element);
  const std::map<std::string, Type> &vectorTypes() const { return vectorTypes_; }

  /// An attribute's name, in its reserved spelling if the plain one could be a macro.
  std::string attribute(const std::string &name) const {
    return region_.isNameTaken(name) ? "__" + name + "__" : name;
  }

  const Region &region() const { return region_; }
  Text convert(const std::string &type, const Text &value) const;
  Text reinterpret(const std::string &type, const Text &value) const;

private:
  std::string unused(const std::string &wanted, bool isForBlock) const;

  const Region &region_;
  /// For each open scope, the C names by key.
  std::vector<std::map<std::string, std::string>> frames_{1};
  int keysMade_ = 0;
  std::map<std::string, std::string> words_;
  Names everUsed_;
  std::map<std::string, Type> vectorTypes_;
};

/// A readable identifier for a model's name: `b$panel#2` gives `b_panel`.
std::string readableName(const std::string &key);

} // namespace renest
