#!/usr/bin/env bash
# usage: public-names.sh BUILD-FOLDER
# Fails if the headers declare something outside Eigen::internal that test/project/PublicNamesTest.cu does not use.
# Declarations are told apart by their place, so each overload counts. The folder is a configured emulator build.
set -euo pipefail

ours='isExpansionInFileMatching("/contrib/Eigen/(src/|[A-Za-z]+$)|/eigen_gpu_emulator.h$")'
in_program='isExpansionInFileMatching("/PublicNamesTest.cu$")'
# What we specialise of Eigen is its own interface, and an Eigen::internal type in a signature cannot be named by
# a user.
of_eigen='hasAnyName("TensorEvaluator", "TensorAssignOp", "TensorDevice", "TensorSelectOp")'
internal='hasDeclContext(namespaceDecl(hasAnyName("gpu", "internal")))'
hidden="anyOf(hasAncestor(namespaceDecl(hasName(\"internal\"))), isPrivate(), isProtected(), isImplicit(),
  isInstantiated(), hasAncestor(functionDecl()), hasParent(friendDecl()), $of_eigen, $internal,
  hasAncestor(cxxRecordDecl(anyOf(isPrivate(), $of_eigen, $internal))),
  cxxConstructorDecl(hasAnyParameter(hasType(cxxRecordDecl(hasName(\"ErrorDetails\"))))))"
# A class template counts through its members.
named='anyOf(functionDecl(unless(anyOf(isDeleted(), cxxDestructorDecl()))), varDecl(unless(parmVarDecl())), fieldDecl(),
  enumConstantDecl(), typedefNameDecl(), tagDecl(isDefinition(), unless(hasParent(classTemplateDecl()))))'
use='decl().bind("used")'

queries=("namedDecl($ours, $named, unless($hidden)).bind(\"public\")"
  "expr($in_program, anyOf(declRefExpr(to($use)), memberExpr(member($use)), cxxConstructExpr(hasDeclaration($use))))"
  "typeLoc($in_program, loc(qualType(hasDeclaration($use))))")
options=(-c 'set bind-root false')
for query in "${queries[@]}"; do options+=(-c "match ${query//$'\n'/}"); done

program=$(sed -n 's/^ *"file": "\(.*PublicNamesTest.cu.cpp\)",\?$/\1/p' "$1/compile_commands.json")
matches=$(clang-query -p "$1" --extra-arg=-std=c++17 "${options[@]}" "$program")

# places BINDING: as FILE:LINE.
places() { sed -n "s/:[0-9]*: note: \"$1\" binds here\$//p" <<<"$matches" | sort -u | xargs -r -d '\n' realpath -m | sort -u; }

[[ -n $(places public) ]] || { echo "clang-query found no public names: $matches" >&2 && exit 1; }
unused=$(comm -23 <(places public) <(places used))
[[ -z $unused ]] || { printf 'PublicNamesTest.cu does not use what is declared at:\n%s\n' "$unused" >&2 && exit 1; }
echo "$(places public | wc -l) public declarations, all used"
