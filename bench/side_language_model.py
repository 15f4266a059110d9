"""Serves a small model on loopback in OpenAI's protocol, and prints its port. It runs in the peers' environment."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from transformers import AutoModelForCausalLM, AutoTokenizer

MOST_TOKENS = 96
tokenizer, model = AutoTokenizer.from_pretrained(sys.argv[1]), AutoModelForCausalLM.from_pretrained(sys.argv[1]).float()


def continued(messages, opening):
    """Up to the end of the JSON string that `opening` begins."""
    text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True) + opening
    given = tokenizer(text, return_tensors="pt")
    made = model.generate(**given, max_new_tokens=MOST_TOKENS, do_sample=False, stop_strings=['"'], tokenizer=tokenizer)
    said = tokenizer.decode(made[0, given.input_ids.shape[1] :], skip_special_tokens=True).partition('"')[0]
    return said.replace("\\n", "\n").rstrip("\\")


def reply(messages):
    """It is too small to keep to a shape, so it writes only the strings, as under a server's constrained decoding."""
    if "passages" in json.loads(messages[1]["content"]):
        return {"sentences": [{"text": continued(messages, '{"sentences": [{"text": "'), "passages": [1, 2, 3]}]}
    statement = continued(messages, opening := '{"claims": [{"statement": "')
    return {"claims": [{"statement": statement, "quote": continued(messages, f'{opening}{statement}", "quote": "')}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        message = {"role": "assistant", "content": json.dumps(reply(messages))}
        choices = [{"index": 0, "finish_reason": "stop", "message": message}]
        body = json.dumps({"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": choices})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
