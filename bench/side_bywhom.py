"""bywhom's side of peers.py: `JOB DATA FOLDER` prints how many items a second it did, its models already loaded."""

import sys

import workload

import bywhom

job, data, folder = sys.argv[1:]
with bywhom.open(folder, create=True) as memory:
    if job == "store":
        chats = workload.conversations(data)
        memory._session.models.embedder().embed(["warm"])
        took = workload.seconds(
            lambda: [memory.add_conversation(c["messages"], title=c["title"], date=c["date"]) for c in chats]
        )
        print(memory.status().passages / took)
    elif job == "rerank":
        reranker, searches = memory._session.models.reranker(), workload.searches(data)
        reranker.score(*searches[0])
        print(workload.RERANKED / workload.seconds(lambda: [reranker.score(*search) for search in searches]))
    else:
        entailer, claims = memory._session.models.entailer(), workload.claims(data)
        entailer.judge(claims[:2])
        print(len(claims) / workload.seconds(lambda: entailer.judge(claims)))
