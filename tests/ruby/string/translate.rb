# Selecting characters: count, delete, squeeze and tr.

p ["hello world".count("a-y", "^l"), "a-b".count("a\\-"), "ééa".count("é")] # prints: [7, 2, 2]
p ["hello".delete("l-o"), "aaébb  c".squeeze, "aaabbb".squeeze("a")] # prints: ["he", "aéb c", "abbb"]
p ["hello".tr("a-y", "b-z"), "hello".tr("^l", "*"), "hello".tr("el", "é"), "héllo".tr("é", "")]
# prints: ["ifmmp", "**ll*", "héééo", "hllo"]
p ["aabbcc".tr_s("ab", "x"), (+"abc").tr!("x", "y"), "αβγ".tr("α-γ", "a-c")] # prints: ["xcc", nil, "abc"]
"a".tr("z-a", "b") # raises: ArgumentError: invalid range "z-a" in string transliteration
"a".count # raises: ArgumentError: wrong number of arguments (given 0, expected 1+)
p "#{"abc" * 9}dd#{"e" * 40}f".squeeze # prints: "abcabcabcabcabcabcabcabcabcdef"
p ["", "a", "ab" * 20].map { it.dup.squeeze! } # prints: [nil, nil, nil]
