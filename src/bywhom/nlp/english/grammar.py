"""The closed classes of English words, by which a sentence is taken apart without a parser."""

AUXILIARIES = tuple("is are was were am do does did can could should shall will would may must has have had".split())
SUBJECTS = frozenset("i we you he she it they there".split())
PERSONS = frozenset("i me my we us our you your".split())
DETERMINERS = frozenset("the a an our my their his her its this that these those all any every each".split())
PREPOSITIONS = frozenset("on in at for to from with up".split())
