"""A gate's rules as JUnit tests. An inconclusive rule is a failure, since it stops the job too."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rocwise.core.results import Estimate
from rocwise.core.text import printable
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.report import decision_sentences, text


def as_junit(result: Findings[ModelFindings]) -> str:
    failures = sum(one.status != "pass" for one in result.rules)
    counts = {"tests": str(len(result.rules)), "failures": str(failures), "errors": "0"}
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name="rocwise check", skipped="0")
    for one in result.rules:
        name = one.rule if one.by is None else f"{one.rule} ({one.by} = {one.group})"
        case = SubElement(suite, "testcase", classname=printable(one.model), name=printable(name))
        bounds = text.interval(Estimate(one.value, one.low, one.high))
        found = f"{one.metric} is {text.number(one.value)} {bounds}".strip()
        message = printable(f"{found}. {decision_sentences.remedy(one)}".strip())
        if one.status != "pass":
            SubElement(case, "failure", type=one.status, message=f"{one.status}: {message}")
        SubElement(case, "system-out").text = message
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
