"""A small program or document in each language. It parses, and does no harm if it is run."""

SNIPPETS = {
    "python": "def NAME(*values):\n    return list(values)",
    "javascript": "function NAME(...values) {\n  return values;\n}",
    "typescript": "function NAME<T>(...values: T[]): T[] {\n  return values;\n}",
    "jsx": "export function Example() {\n  return <p>NAME</p>;\n}",
    "bash": '#!/usr/bin/env bash\necho "NAME"',
    "powershell": 'Write-Output "NAME"',
    "java": "public class Main {\n    public static void main(String[] args) {\n"
    '        System.out.println("NAME");\n    }\n}',
    "kotlin": 'fun main() {\n    println("NAME")\n}',
    "swift": "func NAME(_ values: [Int]) -> [Int] {\n    return values\n}",
    "go": 'package main\n\nimport "fmt"\n\nfunc main() {\n\tfmt.Println("NAME")\n}',
    "rust": 'fn main() {\n    println!("NAME");\n}',
    "c": '#include <stdio.h>\n\nint main(void) {\n    puts("NAME");\n    return 0;\n}',
    "cpp": '#include <iostream>\n\nint main() {\n    std::cout << "NAME\\n";\n}',
    "csharp": 'System.Console.WriteLine("NAME");',
    "ruby": "def NAME(*values)\n  values\nend",
    "php": "<?php\nfunction NAME(...$values) {\n    return $values;\n}",
    "lua": "local function NAME(value)\n  return value\nend",
    "html": '<!DOCTYPE html>\n<html lang="en">\n<head><title>NAME</title></head>\n'
    "<body><h1>NAME</h1></body>\n</html>",
    "css": ".NAME {\n  display: flex;\n  gap: 1rem;\n}",
    "xml": "<result>\n  <name>NAME</name>\n</result>",
    "yaml": "name: NAME\nenabled: true",
    "toml": 'name = "NAME"\nenabled = true',
    "graphql": "query NAME {\n  __typename\n}",
    "cypher": "MATCH (n) RETURN n LIMIT 5",
    "mermaid": "flowchart LR\n  A[Start] --> B[NAME]",
    "dockerfile": 'FROM scratch\nLABEL name="NAME"',
}
"""`NAME` stands for an identifier."""

ALIASES = {
    "py": "python",
    "pytest": "python",
    "js": "javascript",
    "node.js": "javascript",
    "ts": "typescript",
    "react": "jsx",
    "sh": "bash",
    "shell": "bash",
    "golang": "go",
    "c++": "cpp",
    "c#": "csharp",
    "yml": "yaml",
}
