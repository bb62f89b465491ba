import pytest

from jawabu.web.studio.questions.models import Question, Rating
from jawabu.web.studio.questions.ratings import current_ratings, rating_table


@pytest.fixture
def sampled(team):
    questions = [team.accepted(text) for text in ("First?", "Second?")]
    team.manager.save(team.url("scores"), size=10)
    return questions


def test_an_open_domain_question_needs_a_note(team):
    question = team.accepted()
    assert "Note how you checked" in team.label(question, how_checked="").text
    team.label(question, "elaborate", "no", "")
    assert (question.answer_type, question.open_domain, question.expert.username) == ("elaborate", False, "expert")


def test_only_accepted_questions_with_an_answer_are_labelled_or_sampled(team):
    questions = [team.ask("Waiting?"), team.accepted("Who?", "", unanswerable="on")]
    assert [team.label(question).status_code for question in questions] == [422, 422]
    assert team.expert.get(team.url("label")).url == team.project.get_absolute_url()
    assert "no accepted question is left" in team.manager.save(team.url("scores"), size=5).text
    assert team.rate(questions[1], "5555").status_code == 404


def test_an_expert_can_return_a_question(team):
    question = team.accepted()
    team.expert.save(team.url("label", question), question, decision="return", comment="Which dam?")
    assert "Which dam?" in team.writer.get(team.url("revise"), follow=True).text


def test_a_larger_sample_keeps_the_smaller_one(team):
    for number in range(6):
        team.accepted(f"Question {number}?")
    samples = []
    for size in (2, 4):
        team.manager.save(team.url("scores"), size=size)
        samples.append(set(Question.objects.filter(draw__isnull=False)))
    assert list(map(len, samples)) == [2, 4]
    assert samples[0] < samples[1]


@pytest.mark.both_databases
def test_the_table_has_each_raters_mean_their_average_and_alpha(team, sampled):
    for name, scores in {"rater": ["1555", "5551"], "rater_2": ["1551", "5555"], "rater_3": ["1555"]}.items():
        for question, digits in zip(sampled, scores, strict=False):
            team.rate(question, digits, by=name)
    table = rating_table(current_ratings(team.project))
    assert [rater.means for rater in table.raters] == [[3, 5, 5, 3], [3, 5, 5, 3], [1, 5, 5, 5]]
    assert table.average == pytest.approx([7 / 3, 5, 5, 11 / 3])
    # Non-ambiguity, by hand: 4 of the 5 values' pairs disagree, against 12 / 4 by chance.
    assert table.alpha == [1, None, None, pytest.approx(1 - 4 / 3)]
    assert "-0.333" in team.manager.get(team.url("scores")).text


def test_raters_get_the_same_questions_and_see_only_their_own_scores(team, sampled, member):
    assert team.rater.get(team.url("rate")).url == team.rater_2.get(team.url("rate")).url
    team.rate(sampled[0], "1234")
    assert team.rater.get(team.url("rate", sampled[0])).text.count(" checked") == 4
    assert " checked" not in team.rater_2.get(team.url("rate", sampled[0])).text
    member(team.project, "rater", name="manager")
    assert "stay hidden" in team.manager.get(team.url("scores")).text
    assert "fluency" not in team.manager.get(f"{team.project.get_absolute_url()}history/").text.lower()


def test_a_second_score_replaces_the_first_unless_it_is_stale_or_off_the_scale(team, sampled):
    replies = [
        team.rate(sampled[0], digits, version=version)
        for digits, version in [("5555", 0), ("1111", 0), ("6111", 1), ("2222", 1)]
    ]
    assert [reply.status_code for reply in replies] == [200, 409, 422, 200]
    assert Rating.objects.get().fluency == 2


def test_changing_a_question_voids_its_labels_and_scores(team, sampled):
    question = sampled[0]
    team.label(question)
    team.rate(question, "5555")
    stale = Question.objects.get(pk=question.pk)
    team.judge(question, text="Another?")
    assert (question.answer_type, question.open_domain, current_ratings(team.project)) == ("", None, [])
    assert "has changed" in team.rate(stale, "5555", by="rater_2").text
    assert team.rate(question, "4444").status_code == 200
