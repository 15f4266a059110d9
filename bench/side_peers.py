"""The peers' side of peers.py, run in their own environment. It takes the same arguments as side_bywhom.py."""

import sys

import workload

EMBED = "sentence-transformers/all-MiniLM-L6-v2"
CROSS = {"rerank": "cross-encoder/ms-marco-MiniLM-L6-v2", "entail": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"}
# PyTorch is given whichever of these suits it best.
BATCH_SIZES = (1, 8, 32)


def open_mem0(folder):
    from mem0 import Memory

    return Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": EMBED}},
            "vector_store": {
                "provider": "qdrant",
                "config": {"path": f"{folder}/qdrant", "on_disk": True, "embedding_model_dims": 384},
            },
            # mem0 builds a language-model client even though, with infer=False, it never calls it.
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            "history_db_path": f"{folder}/history.db",
        }
    )


def open_cross_encoder(job):
    import torch
    from sentence_transformers import CrossEncoder

    # The entailment model is published in float16, which is far slower on a CPU.
    return CrossEncoder(CROSS[job], device="cpu", model_kwargs={"dtype": torch.float32})


def store(data, folder):
    memory = open_mem0(folder)
    memory.embedding_model.embed("warm")
    chats = [
        [{"role": "user", "content": f"{message['speaker']}: {message['text']}"} for message in chat["messages"]]
        for chat in workload.conversations(data)
    ]
    took = workload.seconds(lambda: [memory.add(chat, user_id="team", infer=False) for chat in chats])
    return sum(map(len, chats)) / took


def pairs_a_second(job, groups):
    model = open_cross_encoder(job)
    model.predict(groups[0][:8])
    took = min(
        workload.seconds(lambda size=size: [model.predict(group, batch_size=size) for group in groups])
        for size in BATCH_SIZES
    )
    return sum(map(len, groups)) / took


job, data, folder = sys.argv[1:4]
if job == "download":
    open_mem0(folder), open_cross_encoder("rerank"), open_cross_encoder("entail")
elif job == "store":
    print(store(data, folder))
elif job == "search":
    assert open_mem0(folder).search(sys.argv[4], filters={"user_id": "team"}, top_k=10)["results"]
elif job == "rerank":
    print(pairs_a_second(job, [[(query, text) for text in texts] for query, texts in workload.searches(data)]))
else:
    print(pairs_a_second(job, [workload.claims(data)]))
