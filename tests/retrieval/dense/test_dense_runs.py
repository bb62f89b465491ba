from commands import write_csv, write_jsonl
from tiny_encoders import save_encoder

import jawabu


def test_a_dense_or_reranked_run_differs_from_bm25_in_one_respect(bert, tmp_path):
    corpus = write_csv(tmp_path / "corpus.tsv", "id text", [(1, "نص كتاب"), (2, "نص قلم"), (3, "نص باب")])
    index = jawabu.Index.build(corpus, "index", language="ara", dense=bert, progress=False)
    data = write_jsonl(tmp_path / "q.jsonl", [{"question": "نص كتاب", "answer": "كتاب"}])
    cross = save_encoder(tmp_path / "cross", "BertForSequenceClassification", num_labels=1)
    reranking = {"rerank": cross, "rerank_depth": 2}
    bm25, *others = (
        jawabu.evaluate("retrieval", index=index, data=data, device="cpu", progress=False, **options)
        for options in ({"retriever": "bm25"}, {"retriever": "hybrid"}, {"retriever": "bm25"} | reranking)
    )
    assert [jawabu.compare(bm25, other).warnings for other in others] == [(), ()]
    assert "2 respects (retriever, reranker)" in jawabu.compare(*others).warnings[0]
    searched = index.search("نص كتاب", retriever="bm25", **reranking)
    assert others[1].items[0].ranking.ids == tuple(passage.id for passage in searched)
