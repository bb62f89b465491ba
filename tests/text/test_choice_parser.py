import json
from string import ascii_uppercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jawabu.text.languages import all_languages, get_language
from jawabu.text.parsers.choice import parse_choice

GASES = ["Oxygen", "Nitrogen", "Helium", "Argon"]
LISTING = "A: Oxygen\nB: Nitrogen\nC: Helium\nD: Argon"
MANY = [f"choice{number}x" for number in range(26)]

SAY_B = [
    "B. Nitrogen is the main gas, ahead of oxygen.", "Nitrogen makes up far more than oxygen.", "b", "B.", "[B]", '"B"',
    "Ｂ", "**B**", r"$\boxed{\text{B}}$", "#### B", "Option B", "answer: b", "The answer is (b).",
    "Answer: Definitely B", "Answer:B", "Answer:\n\nB) Nitrogen", '{"answer": "B"}', "B Nitrogen", "Nitrogen (B)",
    "NITROGEN", "I think B.", "I would go with B here.", "B is correct.",
    "B is the right answer; A is a fifth of the air.", "B. Oxygen is only second.", "B, A is wrong.",
    "B because A and C are rare.", "B\n\nOxygen is 21%, and argon 1%.", "It is B, since C and D are rare.",
    "Not A but B.", "It is not oxygen. It is nitrogen.", "The answer is B, not A.", "The answer is not A. It is B.",
    "A is incorrect. C is wrong. B fits.", "A gas such as nitrogen.",
    "The correct option is B. Option A is a common mistake.", "Vitamin C has no part in it: B.",
    "The main gas is nitrogen. Oxygen comes second.", "Oxygen is 21% and argon 1%. So nitrogen makes up the rest.",
    "Option A is 21%. Option C is rare.\nB", "Air holds oxygen, some argon and mostly **nitrogen**.",
    "Answer: Option A is 21%. Option D is 1%. That leaves B.", "Is it A? No. It is B.", "I am not sure, but B.",
    "The answer is A. Wait, no, it is B.", "A. Sorry, I meant B.", "The answer is A. Hmm. Final answer: B",
    "The answer is B. If it were Mars, the answer would be D.", "B\n\nQuestion: Which is lightest?\nAnswer: C",
    f"{LISTING}\nAnswer: B", f"{LISTING}\n\nB", f"B\n\n{LISTING}",
    f"Question: Which gas?\nChoices:\n{LISTING}\nAnswer: B",
    "A. Oxygen - incorrect\nB. Nitrogen - correct\nC. Helium - incorrect", "Of A, B, C and D, I pick B.",
    "The answer is A</think>B", "At 20 °C it is nitrogen.", "Answer: B\nExplanation: A is not the answer.",
    "B is the incorrect statement.", "A is a classic trap. B fits.", "A can be ruled out, and B remains.",
]  # fmt: skip

UNCLEAR = [
    "", "E", "A or B", "A/B", "The answer is A or B.", "Answer: A, B", "Both A and B.", "Oxygen or nitrogen", "a or b",
    "B: Helium", "The answer is B (Helium).", "Helium (B)", "Not B.", "B is wrong.", "A good question!",
    "I do not know.",
    "Answer: A gas.", "Is it B?", LISTING, "A: Oxygen\nB: Nitrogen", "Oxygen is common. Nitrogen is common too.",
    "I cannot say that it is B.", "<think>B", "None of these.", "Oxygen is a gas. It may be B or C.",
    "Made in the U.S.A.", "B is a tempting distractor.", "B is the wrong answer.", "B is an incorrect option.",
    "B can be ruled out.", "Option B can also be safely eliminated.", "Nitrogen is a common mistake.",
    "B is unlikely.", "B is misleading.", "Nitrogen is implausible.",
]  # fmt: skip


def letter(reply, choices=GASES, code="eng", **options):
    index = parse_choice(reply, choices, get_language(code), **options)
    return None if index is None else ascii_uppercase[index]


@pytest.mark.parametrize("reply", SAY_B)
def test_replies_that_say_b(reply):
    assert letter(reply) == "B"


@pytest.mark.parametrize("reply", UNCLEAR)
def test_unclear_replies(reply):
    assert letter(reply) is None


@pytest.mark.parametrize(
    "reply", ["A", "a", "A.", "A Oxygen", "A is correct", "The answer is A because we breathe it.", "I pick A here."]
)
def test_a_as_a_letter(reply):
    assert letter(reply) == "A"


@pytest.mark.parametrize(
    ("code", "reply", "choices", "expected"),
    [
        ("eng", "I think it is K.", MANY, "K"),
        ("eng", "I", MANY, "I"),
        ("eng", "The answer is I.", MANY, "I"),
        ("eng", "Sorry, I have no idea.", MANY, None),
        ("eng", "C", ["yes", "no"], None),
        ("eng", "No.", ["yes", "no"], "B"),
        ("eng", "A whale.", ["Shark", "Trout", "Whale"], "C"),
        ("eng", "Nile", ["The Niger", "The Nile"], "B"),
        ("eng", "It is South Sudan.", ["Sudan", "South Sudan"], "B"),
        ("eng", "Both A and B", ["x1", "x2", "Both A and B"], "C"),
        ("eng", "Vitamin A", ["Vitamin C", "Vitamin A"], "B"),
        ("eng", "B", ["B", "A", "AB", "O"], "B"),
        ("eng", "AB", ["B", "A", "AB", "O"], "C"),
        ("eng", "2.5", ["2", "5", "25"], None),
        ("eng", "-2", ["2", "-2"], "B"),
        ("eng", "Answer: 1,200", ["120", "1200"], "B"),
        ("eng", "3 x 4 = 12, so 12.", ["3", "4", "7", "12"], "D"),
        ("eng", "3 x 4 = 12", ["3", "4", "7", "12"], "D"),
        ("eng", "B: How many?", ["How far?", "How many?"], "B"),
        ("eng", "Kano", ["Kano", "Lagos", "Kano"], None),
        ("eng", "C. Kano", ["Kano", "Lagos", "Kano"], "C"),
        ("eng", "B", ["", "(", "a|b"], "B"),
        ("fra", "À mon avis, c'est C.", GASES, "C"),
        ("fra", "Il y a un doute : ce n'est pas A, c'est D.", GASES, "D"),
        ("fra", "La bonne réponse est l'option C.", GASES, "C"),
        ("fra", "l’egypte", ["Le Mali", "L'Égypte"], "B"),
        ("hau", "A gaskiya ban sani ba.", GASES, None),
        ("swa", "Jibu si A, ni C.", GASES, "C"),
        ("swa", "A au B", GASES, None),
        ("yor", "Ibadan", ["Èkó", "Ìbàdàn"], "B"),
        ("yor", "ọkọ̀", ["ọkọ", "ọkọ̀", "oko"], "B"),
        ("yor", "Ọkọ", ["ọkọ", "ọkọ̀", "oko"], "A"),
        ("zul", "Impendulo ngu-C.", GASES, "C"),
        ("amh", "መልሱ ሐ ነው።", GASES, "C"),
        ("amh", "ለ", GASES, "B"),
        ("amh", "ለ 3 ሰዎች", GASES, None),
        ("ara", "هـ", MANY, "E"),
        ("ara", "الخيار ج هو الصحيح", GASES, "C"),
        ("ara", "أ أو ب", GASES, None),
        ("ara", "إنها القَاهِرَة.", ["دمشق", "القاهرة"], "B"),
        ("ara", "١٢", ["2", "12"], "B"),
    ],
)
def test_other_choices_and_languages(code, reply, choices, expected):
    assert letter(reply, choices, code) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("B. It makes up", "B"),
        ("The answer is B, as", "B"),
        ("Let us look at option A, which", None),
        ("Oxygen is", None),
    ],
)
def test_replies_that_hit_the_token_limit(reply, expected):
    assert letter(reply, cut_off=True) == expected


def test_shared_cases(shared):
    for line in (shared / "cases" / "choices.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        found = letter(case["output"], case["choices"], case["language"])
        assert {None: "unparsed", case["gold"]: "correct"}.get(found, "wrong") == case["outcome"], case


@given(st.integers(0, 25), st.sampled_from(all_languages()), st.sampled_from(["{}", "({})", "The answer is {}."]))
def test_any_letter_or_text_is_read_back(index, language, form):
    assert parse_choice(form.format(ascii_uppercase[index]), MANY, language) == index
    assert parse_choice(form.format(MANY[index]), MANY, language) == index


PIECES = ["A", "B", "b", " ", ".", ": ", "\n", " or ", ", ", "not ", "Answer:", "(", ")", "wait", "?"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)), st.lists(st.text(max_size=4), min_size=2, max_size=5))
def test_no_reply_raises(pieces, choices):
    assert parse_choice("".join(pieces), choices, get_language("eng")) in (None, *range(len(choices)))
